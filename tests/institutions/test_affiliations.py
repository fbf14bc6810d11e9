import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccrawl.text.institution_keys import country_code_of, institution_key
from topiccrawl.text.institutions import institutions_in


@pytest.mark.parametrize(
    ("affiliation", "expected"),
    [
        ("南京大学艺术学院", "南京大学"),
        ("南京大学文学院", "南京大学"),
        ("南京大学.商学院", "南京大学"),
        ("南京艺术学院研究院艺术学研究所", "南京艺术学院"),
        ("中国科学院自动化研究所模式识别国家重点实验室", "中国科学院"),
        ("中科院计算所", "中科院"),
        ("中国科学院大学经济与管理学院", "中国科学院大学"),
        ("中国艺术研究院艺术学院", "中国艺术研究院"),
        ("中国地质大学（武汉）经济管理学院", "中国地质大学(武汉)"),
        ("山东大学（威海）商学院", "山东大学"),
        ("美国加州大学伯克利分校数学系", "美国加州大学伯克利分校"),
        ("首都医科大学附属北京安贞医院心内科", "首都医科大学"),
        ("海洋地质国家重点实验室(同济大学)", "同济大学"),
        ("教育部人文社科重点研究基地武汉大学信息资源研究中心", "武汉大学"),
        ("经济管理学院，清华大学", "清华大学"),
        ("1. 湖北武汉武汉大学物理系", "武汉大学"),
        ("桂林电子科技大学商学院", "桂林电子科技大学"),
        ("杭州电子科技大学", "杭州电子科技大学"),
        ("山西晋中学院中文系", "山西晋中学院"),
        ("中国人民解放军国防科技大学计算机学院", "国防科技大学"),
        ("510006,广州市 广州大学 土木工程学院", "广州大学"),
        ("江苏省昆山市中医院内科,江苏 昆山,215300", "昆山市中医院"),
        ("江苏省人民医院", "江苏省人民医院"),
        ("礁石药业(集团)股份有限公司研究院", "礁石药业(集团)股份有限公司"),
        ("河北省水利研究所灌溉室", "河北省水利研究所"),
        ("國立臺灣大學資訊工程學系", "國立臺灣大學"),
        ("深圳大学艺术学院、文化产业研究院", "深圳大学"),
        ("中国医学科学院，北京协和医学院药物研究所", "中国医学科学院 北京协和医学院"),
        ("北京 100084", ""),
    ],
)
def test_chinese_affiliations_roll_up(affiliation, expected):
    assert " ".join(institutions_in(affiliation)) == expected


@pytest.mark.parametrize(
    "affiliation",
    [
        "[National Reef, Kelp, and Tide Institute], Bethesda, MD",
        "Division of Dives, [National Reef, Kelp, Sand, and Tide Institute], Bethesda",
        "Division of Dives, [National Reef, Kelp and Tide Institute], Bethesda",
        "[Ministry of Reefs, Kelp, Sand and Tides], Tokyo",
        "[Hunan University of Humanities, Science and Technology], Loudi",
        "Department of Reefs, Kelp, and Tides, [Acme], Seoul",
        "[Reef Co., Ltd.], Beijing, 100094",
        "Kelp Laboratory, [Reef Systems, Inc.], Washington, DC",
        "[Reef, S.A.], Madrid",
        "[Reef Labs], Golden, CO",
        "[University of Oslo], Physics and Astronomy, Oslo",
        "[Delft University of Technology], Systems and Control, Delft",
        "Radiology, [Brigham and Women's Hospital], Boston",
        "School of Law, [Jingdezhen Ceramic Institute], Jingdezhen",
        "[State Key Laboratory of Reefs], Baotou",
        "Key Laboratory of Reefs of the Ministry of Water, [Institute of Tides], Beijing",
        "The Second Affiliated Hospital of [Kunming Medical University], Kunming",
        "Department of Computer Science at [Stanford University]",
        "EECS, [University of California, Davis], CA",
    ],
)
def test_an_english_name_is_taken_whole(affiliation):
    expected = affiliation[affiliation.index("[") + 1 : affiliation.index("]")]
    assert institutions_in(affiliation.replace("[", "").replace("]", "")) == (expected,)


def test_the_town_tells_apart_universities_that_share_a_name():
    keys = [
        institution_key(institutions_in(f"China Univ Geosci, {town}")[0]) for town in ("Wuhan", "Beijing")
    ]
    assert keys == [institution_key(f"中国地质大学（{town}）") for town in ("武汉", "北京")]
    assert keys[0] != keys[1]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Tsinghua University", "Tsinghua Univ", True),
        ("Xi'an Jiaotong University", "Xi An Jiao Tong Univ", True),
        ("South China University of Technology", "S China Univ Technol", True),
        ("The University of Texas at Austin", "UNIV TEXAS AUSTIN", True),
        ("Technische Universität München", "Tech Univ Munchen", True),
        ("University of Tromsø", "Univ Tromso", True),
        ("Reef Co., Ltd.", "Reef", True),
        ("礁石科技股份有限公司", "礁石科技公司", True),
        ("Nanjing Univ (NJU)", "Nanjing University", True),
        ("National Reef Laboratory (NRL)", "Natl Reef Lab", True),
        ("南京大学", "Nanjing Univ", True),
        ("北京航空航天大学", "Beijing Univ Aeronaut & Astronaut", True),
        ("美国密歇根大学", "University of Michigan", True),
        ("英国肯特大学", "肯特大学", True),
        ("美国东北大学", "东北大学", False),
        ("新加坡国立大学", "澳大利亚国立大学", False),
        ("University of California (UCLA)", "University of California (UCSD)", False),
        ("Xiangtan University", "Xian Univ", False),
        ("University of Jinan", "Jinan Univ", False),
        ("Northeastern University", "Northeast Univ", False),
        ("Zhejiang University of Technology", "Zhejiang Univ", False),
        ("University of Chinese Academy of Sciences", "Chinese Acad Sci", False),
    ],
)
def test_names_of_one_institution_share_a_key(one, other, same):
    assert (institution_key(one) == institution_key(other)) == same


def test_a_chinese_name_can_show_its_country():
    names = ["英国肯特大学", "哈佛大学", "南京大学", "肯特大学", "Northeastern University"]
    assert list(map(country_code_of, names)) == ["GB", "US", "CN", "", ""]


@given(st.lists(st.sampled_from([*"(),、. 1", "大学", "学院", "南京", "中心", "and ", "Ltd", "Reef", "of "])))
def test_any_text_gives_names_that_are_in_it(pieces):
    text = "".join(pieces)
    for name in institutions_in(text):
        assert name and set(name) <= {*text, " "}
        institution_key(name)
