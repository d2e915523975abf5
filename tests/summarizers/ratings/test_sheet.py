import io

import openpyxl
import pytest

from summarizers.errors import BadInput
from summarizers.ratings.codebook import Scale, parse_scale, read_codebook, write_codebook
from summarizers.ratings.sheet import Rating, read_sheet

CLEAN = "rater,document,system,question,score\nr1,d1,A,clear,4\nr2,d1,A,clear,2\nr1,d2,A,clear,5\nr1,d1,B,clear,1\n"
RATINGS = [
    Rating("r1", "d1", "A", "clear", 4),
    Rating("r2", "d1", "A", "clear", 2),
    Rating("r1", "d2", "A", "clear", 5),
    Rating("r1", "d1", "B", "clear", 1),
]


def read(text, codebook=None):
    return read_sheet(
        text if isinstance(text, bytes) else text.encode(), "r.csv", None if codebook else Scale(), codebook
    )


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [Rating._fields, *RATINGS]:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(";4", ";4,0"),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        "Our pilot\n\n" + CLEAN.replace("\nr2", "\n\n,,,,\nr2").replace(",", " , "),
        CLEAN.replace("rater,document", "Rater,DOCUMENT").replace("r1,d2,A,clear", "R1,d2,a,Clear"),
        CLEAN.replace("r2,d1,A,clear,2", "r2,d1,A,\N{FULLWIDTH LATIN SMALL LETTER C}lear,2E+00"),
        workbook(),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(text):
    assert read(text).ratings == RATINGS


def test_whatever_is_left_out_or_merged_is_named():
    sheet = read(CLEAN + "r3,d1,A,clear,NA\nr1,D1,A,clear,4\n")
    assert sheet.ratings == RATINGS
    assert [warning.partition(": ")[2] for warning in sheet.warnings] == ["row 6.", "row 7.", "'D1' as 'd1'."]
    assert read(CLEAN + "r3,d1,A.,clear,4\n").warnings[0].endswith("kept apart: 'A' and 'A.'.")


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("r3,d1,A,clear,6", "the score 6 is outside the scale of 1 to 5"),
        ("r3,d1,A,clear,good", "the score 'good' is not a number"),
        ("r3,d1,A,clear,inf", "the score 'inf' is not a number"),
        ("r3,,A,clear,3", "the document is empty"),
        ("r1,d1,A,clear,3", "row 2 gives the same rater"),
        ("r3,d1,A,clear,4,5", "there are more cells than columns"),
    ],
)
def test_a_bad_row_is_named(row, problem):
    with pytest.raises(BadInput, match=f"r.csv, row 7: {problem}"):
        read(f"{CLEAN}\n{row}\n")


def test_times_and_metrics_are_read_and_checked():
    header = "rater,document,system,question,score,Seconds,ROUGE-2,note\nr1,d1,A,clear,4,12.5,0.25,fine\n"
    sheet = read(header)
    assert (sheet.ratings[0].seconds, sheet.metrics) == (12.5, {("d1", "A"): {"rouge_2": 0.25}})
    with pytest.raises(BadInput, match="row 3: rouge_2 differs"):
        read(header + "r2,d1,A,clear,4,9,0.3\n")
    with pytest.raises(BadInput, match="row 3: words is '1,200'"):
        read(header.replace("ROUGE-2", "words") + 'r2,d2,A,clear,4,9,"1,200"\n')
    with pytest.raises(BadInput, match="row 3: seconds is 'long'"):
        read(header + "r2,d1,A,clear,4,long\n")


def timed(*seconds):
    rows = "".join(f"r{number};d1;A;clear;4;{one}\n" for number, one in enumerate(seconds))
    return [one.seconds for one in read(f"rater;document;system;question;score;seconds\n{rows}").ratings]


def test_a_columns_other_cells_tell_thousands_from_decimals():
    assert timed("1,200", "8,5") == timed("1.200", "8.5") == [1.2, 8.5]
    assert timed("1.200", "8") == [1.2, 8]
    for doubtful, other in (("1,200", "8"), ("1,200", "8.5"), ("1.200", "8,5")):
        with pytest.raises(BadInput, match=f"row 2: seconds is '{doubtful}', which could be thousands"):
            timed(doubtful, other)


def test_a_codebook_gives_ranges_directions_and_labels():
    scales = {"clear": Scale(-1, 1, "middle", "How long?", ("Short", "Right", "Long"), primary=True)}
    codebook = read_codebook(write_codebook(scales.items()), "c.csv")
    assert codebook == scales
    assert read(CLEAN[:37] + "r1,d1,A,Clear,short\nr2,d1,A,clear,-1\n", codebook).ratings[0].score == -1
    with pytest.raises(BadInput, match=r"row 2: the codebook has no row .* Did you mean 'clear'"):
        read(CLEAN.replace("clear", "claer"), codebook)


@pytest.mark.parametrize("row", ["a,5,1", "a,1,x", "a,1,5,up", "a,1,5,high,x|y", ",1,5", "ok,1,7"])
def test_a_bad_row_of_a_codebook_is_named(row):
    with pytest.raises(BadInput, match=r"c\.csv, row 3"):
        read_codebook(f"question,low,high,best,labels\nok,1,5\n{row}\n".encode(), "c.csv")


def test_a_scale_may_start_below_zero():
    assert [parse_scale(text) for text in ("1-7", "-2-2", "0 to 100")] == [Scale(1, 7), Scale(-2, 2), Scale(0, 100)]
    with pytest.raises(BadInput, match="not a scale"):
        parse_scale("5-1")


def test_none_is_an_answer_where_the_scale_has_that_label():
    sheet = read(CLEAN[:37] + "r1,d1,A,clear,None\nr2,d1,A,clear,NA\n", {"clear": Scale(0, 1, labels=("None", "All"))})
    assert sheet.ratings == [Rating("r1", "d1", "A", "clear", 0)]


def test_the_primary_question_is_marked_by_a_word_or_a_number():
    codebook = "question,low,high,primary\na,1,5,1.0\nb,1,5,0.0\nc,1,5,TRUE\nd,1,5,\n"
    assert [one.primary for one in read_codebook(codebook.encode(), "c.csv").values()] == [True, False, True, False]
    with pytest.raises(BadInput, match="row 6: primary is 'ja'"):
        read_codebook(f"{codebook}e,1,5,ja".encode(), "c.csv")
