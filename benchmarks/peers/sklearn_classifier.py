"""The usual TF-IDF and linear SVM, over words (jieba's, for Chinese) or characters. Arguments: TRAIN TEST word|char."""

import sys

import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

train, test = (pd.read_csv(path) for path in sys.argv[1:3])
if sys.argv[3] == "char":
    options = {"analyzer": "char", "ngram_range": (1, 2), "min_df": 2}
elif train.text.head(20).str.contains("[\u4e00-\u9fff]").any():
    import jieba

    options = {"tokenizer": jieba.lcut, "token_pattern": None}
else:
    options = {}
model = make_pipeline(TfidfVectorizer(sublinear_tf=True, **options), LinearSVC(random_state=0))
test["predicted"] = model.fit(train.text, train.label).predict(test.text)
test[["label", "predicted"]].to_csv(sys.stdout, index=False)
