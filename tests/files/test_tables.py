import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from topiccrawl.errors import UserError
from topiccrawl.files.csv_output import write_csv
from topiccrawl.files.tables import MissingColumnsError, parse_table, read_rows, read_table

EDGES = {"source": ["from"], "target": ["to"], "weight": []}
TEXTS = {"label": [], "text": []}


def edges(content):
    data = content if isinstance(content, bytes) else content.encode()
    table = parse_table(data, "edges.csv", EDGES, ["source", "target"])
    return list(zip(table.column("source"), table.column("target"), table.numbers("weight", 1), strict=True))


@pytest.mark.parametrize(
    "content",
    [
        "source,target,weight\na,é b,1.5\nc,d,1200\n",
        "Source ;TARGET;Weight\r\na;é b;1,5\r\nc;d;1.200\r\n;;\r\n",
        "from\tto\tweight\ra\té b\t1.5\rc\td\t1200",
        "source,target,weight\na\0,é b,1.5\nc,d,1200\n",
        "source|target|weight\na|é b|1.5\nc|d|1 200\n",
        '"source"\t"target"\t"weight"\n"a"\t"é b"\t"1.5"\n""\t""\t""\n"c"\t"d"\t"1200"\n',
        "sep=;\nsource;target;weight\na;é b;1.5\nc;d;1200\n",
        "Links, as of May\n\nExported by:,me\nweight,note,target,source\n1.5,,é b,a\n\n1.2e3,x,d,c\n",
        '"source" , "target" , "weight"\n"a" , "é b" , "1.5"\n"c" , "d" , "1,200"\n',
        "source,target,weight,\na,e\u0301\xa0b,１．５,\nc,d,1200,,\nTotal,,1201.5\n",
        "```csv\nsource,target,weight\na,é b,1.5\nc,d,1200\n```\n",
        "\ufeffsource,target,weight\na,é b,1.5\n\ufeffsource,target,weight\nc,d,1200\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(content):
    assert edges(content) == [("a", "é b", 1.5), ("c", "d", 1200)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("\n\n", "is empty"),
        ("source,weight\na,1\n", "no column 'target' or 'to'. Its header reads: 'source, weight'"),
        ("source,target,Target\na,b,c\n", "two columns named"),
        ("source,target\na,b\nSmith, Jones,c\n", "line 3 has 3 cells"),
        ('source,target\na,b\n"c,d\ne,f\n', "line 3: a quotation mark"),
        ('source,target\n"a,b\nc,"d"\n', "line 2: a quotation mark"),
        ("source,target,weight\na,b,1\n\nc,d,n/a\n", "line 4, column weight: 'n/a' is not a number"),
        ("source,target,weight\na,b,inf\n", "not a number"),
        ("source;target;weight\na;b;1.234\n", "could be 1.234 or 1234"),
        ('source,target,weight\na,b,"1,234"\n', "could be 1234 or 1.234"),
    ],
)
def test_what_is_broken_or_ambiguous_is_refused_with_its_cause(content, cause):
    with pytest.raises(UserError, match=cause):
        edges(content)


def test_an_absent_column_and_a_short_row_give_defaults():
    assert edges("source,target\nTotal,Shell\nTotal,BP\n") == [("Total", "Shell", 1), ("Total", "BP", 1)]
    assert edges("source,target,weight\na,b,1.234\nc,d\n") == [("a", "b", 1.234), ("c", "d", 1)]


def test_quoted_text_keeps_its_line_breaks_and_rows_their_line_numbers():
    long = "word, " * 50_000 + "end"
    table = parse_table(f'label,text\na,"one\n\n""two"""\nb,"{long}"\n'.encode(), "t", TEXTS, ["text"])
    assert table.column("text") == ['one\n\n"two"', long]
    assert table.line_numbers == [2, 5]


@pytest.mark.parametrize(
    "texts", [['"Hi" he said', "plain"], ['"open', "plain", 'shut"'], ['"open', "plain"]]
)
def test_quotation_marks_in_unquoted_tab_separated_text_swallow_no_rows(texts):
    content = "label\ttext\n" + "".join(f"a\t{text}\n" for text in texts)
    assert parse_table(content.encode(), "t", TEXTS, ["text"]).column("text") == texts


def test_a_single_column_is_not_split(tmp_path):
    path = tmp_path / "one.csv"
    path.write_text("text\nfine, thanks\nwell, well; so\n")
    assert read_table(path, TEXTS, ["text"]).column("text") == ["fine, thanks", "well, well; so"]
    path.write_text("a.org\n\nb.org/x;id=1\nc.org\n")
    assert read_rows(path) == [(1, ["a.org"]), (3, ["b.org/x;id=1"]), (4, ["c.org"])]


def test_a_workbook_gives_the_first_visible_sheet_with_the_header():
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    old, current = book.create_sheet(), book.create_sheet()
    old.sheet_state = "hidden"
    for row in (["source", "target"], ["x", "y"]):
        old.append(row)
    for row in (["Links"], [], [None, "Source", "Target", "Weight"], [None, "a", 7, 1.234]):
        current.append(row)
    book.save(saved := io.BytesIO())
    assert edges(saved.getvalue()) == [("a", "7", 1.234)]
    with pytest.raises(MissingColumnsError):
        parse_table(saved.getvalue(), "t", TEXTS, ["text"])
    with pytest.raises(UserError, match="not a workbook"):
        edges(saved.getvalue()[:300])
    current.append([None, "b", "c", "#DIV/0!"])
    book.save(saved := io.BytesIO())
    with pytest.raises(UserError, match="line 5, column weight: '#DIV/0!'"):
        edges(saved.getvalue())


def test_yes_and_no_are_read_however_they_are_spelt():
    table = parse_table("id,ok\na,Yes.\nb,1.0\nc,否\nd,FALSE\ne,\n".encode(), "f", {"ok": []})
    assert table.answers("ok") == [True, True, False, False, None]
    with pytest.raises(UserError, match="line 2: ok must be yes or no, not 'maybe'"):
        parse_table(b"ok\nmaybe\n", "f", {"ok": []}).answers("ok")


@pytest.mark.parametrize(("name", "start"), [("Peking Univ", b"id"), ("北京大学", b"\xef\xbb\xbfid")])
def test_a_file_is_marked_for_excel_only_if_it_needs_to_be(tmp_path, name, start):
    write_csv(tmp_path / "form.csv", ["id", "accept"], iter([("a", "x\r\ny"), (name, None), ("z", 1)]))
    assert (tmp_path / "form.csv").read_bytes().startswith(start)
    assert read_table(tmp_path / "form.csv", {"id": []}, ["id"]).column("id") == ["a", name, "z"]
    write_csv(piped := io.StringIO(), ["id"], [[name]])
    assert piped.getvalue() == f"id\r\n{name}\r\n"


def test_written_cells_cannot_become_formulas():
    write_csv(out := io.StringIO(), ["=h"], [["=1+1", "@a", " +b", "-c", "-1.5", -2, None, "a\r=b"]])
    assert out.getvalue() == "'=h\r\n'=1+1,'@a,' +b,'-c,-1.5,-2,,\"a\r'=b\"\r\n"


def test_a_cell_stays_text_where_the_separator_is_a_semicolon():
    write_csv(out := io.StringIO(), ["a", "b"], [["x;=1+1;y", "x;@SUM(1)"], ["i<n;++i)f()", "a\n- b (c)"]])
    assert out.getvalue().split("\r\n")[1:3] == [
        '"x;\'=1+1;y","x;\'@SUM(1)"',
        '"i<n;++i)f()","a\n- b (c)"',
    ]


cells = st.text("ab北 \t\r\n\"',;|=+-@1(", min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.lists(cells, min_size=2, max_size=2), max_size=5))
def test_what_is_written_reads_back(rows):
    write_csv(out := io.StringIO(), ["label", "text"], rows)
    assert parse_table(out.getvalue().encode(), "t", TEXTS, ["label", "text"]).rows == rows


@given(st.binary(max_size=60) | st.text('a1,;\t"\r\n', max_size=30).map(str.encode))
def test_any_content_gives_a_rectangle_or_a_message(content):
    try:
        table = parse_table(b"label,text\n" + content, "t", TEXTS, ["label"])
    except UserError as error:
        assert str(error).startswith("t")
    else:
        assert all(len(row) == len(table.header) for row in table.rows)
