from datetime import date
from pathlib import Path

import pytest
import xlsxwriter

from leaf_mmplugin.core.errors import InputError
from leaf_mmplugin.formats.images.pages import Page
from leaf_mmplugin.formats.metadata_sheet import read_sheet
from leaf_mmplugin.formats.tables import write_table

FILES = {"1": Path("field/1.jpg"), "wet/a.b": Path("field/wet/a.b.jpg")}


def read(folder, text, files=FILES):
    (folder / "sheet.csv").write_text(text, "utf-8")
    return read_sheet(folder / "sheet.csv", {name: Page(path) for name, path in files.items()})


@pytest.mark.parametrize(
    "text",
    [
        "image,plot,dose\n1,007,1.50\na.b,1,\n",
        "\ufeffOak\r\n\r\nplot;File;dose\r\n9;x.jpg;2\r\n007;1.JPG;1.50\r\n;;\r\n1;a.b.jpg;\r\n",
        "plot\tpicture\tdose\n007\tC:\\photos\\1.jpg\t1.50\n1\twet/a.b.png\n",
        'image, plot, dose,\n"1", "007", 1.50,\nwet/a.b, 1,,\n',
    ],
)
def test_sheets_as_people_save_them(tmp_path, text):
    expected = {"1": {"plot": "007", "dose": "1.50"}, "wet/a.b": {"plot": "1", "dose": ""}}
    assert read(tmp_path, text) == expected


def test_a_folder_tells_namesakes_apart(tmp_path):
    files = {name: Path(f"{name}.jpg") for name in ("wet/a", "dry/a")}
    joined = read(tmp_path, "image,plot\nwet/a.jpg,1\ndry/a.jpg,2\n", files)
    assert joined == {"wet/a": {"plot": "1"}, "dry/a": {"plot": "2"}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("image,plot\nother,1x\n", "no column names any"),
        ("1.jpg,north\n", "no headings"),
        ("image,plot\n1,north\n1.jpg,south\n", "lines 2, 3"),
        ("image,dose\na.b,2,5\n", "line 2: more cells"),
        ("image,plot,plot\n1,a,b\n", "share a heading"),
    ],
)
def test_an_ambiguous_sheet_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


NUMBERED = {name: Path(f"{name}.png") for name in "123"}


@pytest.mark.parametrize(
    "text",
    [
        "plot,x,dose\n1,3.png,c\n2,1.png,a\n3,2.png,b\n",
        "name,Photo ID,dose\n1,3,c\n2,1,a\n3,2,b\n",
        "block,x,dose\n1,3,c\n1,1,a\n2,2,b\n",
        "plot,x,dose\n3,3,c\n1,1,a\n2,2,b\n",
    ],
)
def test_the_column_of_names_is_told_from_numbered_plots(tmp_path, text):
    assert [row["dose"] for row in read(tmp_path, text, NUMBERED).values()] == ["a", "b", "c"]


def test_file_names_count_even_where_the_plots_match_more_photos(tmp_path):
    joined = read(tmp_path, "plot,x\n1,3.png\n2,8.png\n3,9.png\n", NUMBERED)
    assert joined == {"3": {"plot": "1"}}


@pytest.mark.parametrize(
    "text",
    [
        "plot,x\n1,3\n2,1\n3,2\n",
        "image,x\n1,3.png\n2,1.png\n3,2.png\n",
        "plot,x\n1,7.png\n2,8.png\n",
    ],
)
def test_two_columns_that_join_differently_are_both_named(tmp_path, text):
    with pytest.raises(InputError, match=f"(?=.*`{text.split(',')[0]}`)(?=.*`x`)"):
        read(tmp_path, text, NUMBERED)


def test_our_own_table_comes_back_unchanged(tmp_path):
    rows = [{"image": "-a", "+dose": "-N"}, {"image": "b", "+dose": "'=1"}]
    write_table(tmp_path / "images.csv", ["image", "+dose"], rows)
    pages = {name: Page(Path(f"{name}.jpg")) for name in ("-a", "b")}
    joined = read_sheet(tmp_path / "images.csv", pages)
    assert joined == {"-a": {"+dose": "-N"}, "b": {"+dose": "'=1"}}


@pytest.mark.parametrize(
    ("text", "plots"),
    [
        ("file,plot\nscans.pdf,a\n", "aa"),
        ("file,plot\nscans_p2,b\nscans_p1,a\n", "ab"),
        ("file,page,plot\nscans.pdf,2,b\nscans.pdf,1,a\n", "ab"),
    ],
)
def test_a_row_is_for_a_file_or_for_one_of_its_pages(tmp_path, text, plots):
    (tmp_path / "sheet.csv").write_text(text)
    pages = {f"scans_p{number}": Page(Path("scans.pdf"), number) for number in (1, 2)}
    assert [row["plot"] for row in read_sheet(tmp_path / "sheet.csv", pages).values()] == [*plots]


@pytest.mark.parametrize("root", ["", "C:\\old\\"])
def test_the_rows_of_another_folder_are_not_taken(root, tmp_path):
    files = {name: Path(f"/trial/dry/rep1/{name}.jpg") for name in "ab"}
    rows = "wet/rep1/a.jpg,wet", "dry/rep1/a.jpg,dry", "wet/rep1/b.jpg,wet"
    text = "file,treatment\n" + "".join(f"{root}{row}\n" for row in rows)
    assert read(tmp_path, text, files) == {"a": {"treatment": "dry"}}


def test_a_workbook_gives_the_text_that_its_cells_show(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "sheet.xlsx") as book:
        book.add_worksheet("empty")
        page, day, padded = (
            book.add_worksheet(),
            *map(book.add_format, ({"num_format": "d.m.yy"}, {"num_format": "000"})),
        )
        page.write(0, 0, "Trial 2026")
        page.write_row(2, 0, ["image", "site", "mass", "sown", "plot", "twice"])
        page.write_row(3, 0, [1, "Zürich", 0.1 + 0.2])
        page.write(3, 3, date(2026, 3, 4), day)
        page.write(3, 4, 7, padded)
        page.write_formula(3, 5, "=2*E4", None, 14)
    cells = dict(site="Zürich", mass="0.3", sown="2026-03-04", plot="007", twice="14")
    assert read_sheet(tmp_path / "sheet.xlsx", {"1": Page(Path("1.jpg"))}) == {"1": cells}
    (tmp_path / "sheet.xls").write_bytes(b"\xd0\xcf\x11\xe0")
    with pytest.raises(InputError, match=r"Save it as \.xlsx"):
        read_sheet(tmp_path / "sheet.xls", {"1": Page(Path("1.jpg"))})
