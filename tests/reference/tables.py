"""One table as other programs write it, in `same/`; special cases, in `special/`; and the real files' rows."""

import bz2
import csv
import gzip
import io
import json
import lzma
import sys
import tarfile
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
import xlsxwriter
import xlwt
from pyarrow import parquet
from real_data import data_folder, read_all

ROWS = [
    ('She said "no", twice', "neg"),
    ('"Quoted" from the start', "pos"),
    ("two\nlines; and a\ttab", "neg"),
    ("null", "pos"),
    ("NA", "neg"),
    ("007", "pos"),
    (" café – naïve €5 ", "neg"),
    ("back\\slash {[|]}", "pos"),
]
RECORDS = [{"text": text, "label": label} for text, label in ROWS]
COLUMNS = {key: [record[key] for record in RECORDS] for key in ("text", "label")}


def delimited(**dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([("text", "label"), *ROWS])
    return text.getvalue()


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(members, mode="w"):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode=mode) as archive:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return content.getvalue()


def as_parquet(columns, metadata=None, **options):
    content = io.BytesIO()
    parquet.write_table(pyarrow.table(columns, metadata=metadata), content, **options)
    return content.getvalue()


def saved(save):
    content = io.BytesIO()
    save(content)
    return content.getvalue()


def by_openpyxl(sheets, hidden=()):
    """As pandas writes a workbook, with its texts inline."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        sheet.sheet_state = "hidden" if name in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.active = len(hidden)
    return saved(book.save)


def by_xlsxwriter(fill):
    """As Excel writes one, with a table of shared texts."""

    def save(content):
        with xlsxwriter.Workbook(content) as book:
            fill(book, book.add_worksheet())

    return saved(save)


def fill_below_title(book, sheet):
    sheet.merge_range("B2:C2", "Reviews", book.add_format())
    for row, cells in enumerate([("text", "label"), *ROWS], 3):
        sheet.write_row(row, 1, cells)


def fill_awkwardly(book, sheet):
    sheet.write_row(0, 0, ("text", "label"))
    sheet.write_rich_string(1, 0, "plain ", book.add_format({"bold": True}), "bold", " & <more>")
    sheet.write_formula(1, 1, '=IF(1, "pos", "neg")', None, "pos")
    sheet.write_row(2, 0, ("return\rand _x000D_", True))
    sheet.write_row(3, 0, (0.1, 3.0))


def by_xlwt(rows):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Old")
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    return saved(book.save)


def as_r_writes(separator, row_names):
    """write.table: no cell above the row names, and a backslash before a quote."""
    rows = [("text", "label"), *(((str(number),) if row_names else ()) + row for number, row in enumerate(ROWS, 1))]
    return "".join(separator.join('"' + cell.replace('"', '\\"') + '"' for cell in row) + "\n" for row in rows)


def same_table():
    plain = delimited().encode()
    json_lines = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()
    texts = {
        "tsv": delimited(delimiter="\t"),
        "tsv_all_quoted": delimited(delimiter="\t", quoting=csv.QUOTE_ALL),
        "semicolons": delimited(delimiter=";"),
        "bars": delimited(delimiter="|"),
        "crlf_throughout": delimited(lineterminator="\n").replace("\n", "\r\n"),
        "cr_throughout": delimited(lineterminator="\n").replace("\n", "\r"),
        "title": "Reviews of 2024,\r\n,\r\n" + delimited() + ",\r\n\r\n",
        "excel_hint": "sep=;\r\n" + delimited(delimiter=";"),
        "json_list": json.dumps(RECORDS, indent=2, ensure_ascii=False),
        "json_keyed": json.dumps({str(9 + row): record for row, record in enumerate(RECORDS)}),
        "json_wrapped": json.dumps({"version": 1, "data": RECORDS}, indent=1),
        "json_columns": json.dumps(COLUMNS),
        "json_pandas": json.dumps({key: dict(enumerate(values, 8)) for key, values in COLUMNS.items()}),
        "json_split": json.dumps({"columns": ["text", "label"], "index": list(range(len(ROWS))), "data": ROWS}),
        "r_spaces": as_r_writes(" ", True),
        "r_spaces_unnamed": as_r_writes(" ", False),
        "r_tabs": as_r_writes("\t", True),
        "r_commas": as_r_writes(",", True),
        "json_objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    }
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252")
    return {
        **{name: text.encode() for name, text in texts.items()},
        **{f"csv_{encoding}": delimited().encode(encoding) for encoding in encodings},
        "json_lines": json_lines,
        "json_lines_utf-16": json_lines.decode().encode("utf-16"),
        "parquet": as_parquet(COLUMNS),
        "parquet_groups": as_parquet(COLUMNS, row_group_size=3, compression="zstd", use_dictionary=False),
        "xlsx_inline": by_openpyxl({"Rows": [("text", "label"), *ROWS]}),
        "xlsx_shared": by_xlsxwriter(fill_below_title),
        "xlsx_in_zip": zipped({"book.xlsx": by_xlsxwriter(fill_below_title)}),
        "xls": by_xlwt([("text", "label"), *ROWS]),
        "gzip": gzip.compress(plain),
        "bzip2": bz2.compress(json_lines),
        "xz": lzma.compress(plain),
        "zip": zipped({"données/数据.csv": plain, "README.md": b"Notes", "__MACOSX/._x": b"\0"}),
        "tar": tarred({"./rows.jsonl": json_lines}),
        "tar_gzip": tarred({"set/rows.parquet": as_parquet(COLUMNS)}, "w:gz"),
        "gzip_in_zip": zipped({"rows.csv.gz": gzip.compress(plain)}),
    }


def special_cases():
    plain = delimited().encode()
    names = {"huggingface": json.dumps({"info": {"features": {"label": {"names": ["bad", "good"]}}}})}
    documents = {"set/train/pos/2.txt": b"fine\n", "set/train/neg/1.txt": b"poor", "set/train/unsup/3.txt": b"who"}
    oversized = bytearray(zipped({"rows.csv": plain}))
    for size_field in (22, oversized.rindex(b"PK\1\2") + 24):
        oversized[size_field : size_field + 4] = (3_000_000_000).to_bytes(4, "little")
    return {
        "named.parquet": as_parquet(
            {"text": ["a", "b"], "label": [1, 0], "tags": [["x"], []], "p": [0.5, None]}, names
        ),
        "unlabelled.parquet": as_parquet({"text": ["a", "b"], "label": [-1, -1]}, names),
        "null.parquet": as_parquet({"text": ["a", None, "c"], "label": [True, False, False]}),
        "cut.parquet": as_parquet(COLUMNS)[:-20],
        "splits.zip": zipped({"RTE/train.tsv": b"text\tlabel\na\tx\n", "RTE/dev.tsv": b"text\tlabel\nb\ty\n"}),
        "classes.tar.gz": tarred(documents | {"set/test/pos/4.txt": b"ok", "set/test/neg/5.txt": b"no"}, "w:gz"),
        "cut.gz": gzip.compress(plain * 50)[:-30],
        "deep.zip": zipped({"a": zipped({"b": zipped({"c": zipped({"d": plain})})})}),
        "oversized.zip": bytes(oversized),
        "hollow.xlsx": zipped({"xl/workbook.xml": b"<workbook/>", "[Content_Types].xml": b"<Types/>"}),
        "book.ods": zipped({"content.xml": b"<content/>"}),
        "awkward.xlsx": by_xlsxwriter(fill_awkwardly),
        "sheets.xlsx": by_openpyxl(
            {
                "Secret": [("text", "label"), ("hidden", "x")],
                "Empty": [],
                "Train": [("text", "label"), ("a", "x")],
                "Test": [("text", "label"), ("two\nlines", "y"), (), ("b", None)],
            },
            hidden=("Secret",),
        ),
        "partly.parquet": as_parquet({"text": ["a", "b", "c"], "label": [1, -1, 0]}, names),
        "lists.parquet": as_parquet({"text": ["a", "b", "c"], "labels": [[0], [0, 1], [1]]}),
        "null_lists.parquet": as_parquet(
            {"text": ["two", "null", "none", "gap", "one"], "labels": [["a", "b"], None, [], ["c", None], ["b"]]}
        ),
        "lists_of_one.parquet": as_parquet(
            {"tokens": [["a", "b"], [], ["c"], ["d"]], "text": list("abcd"), "labels": [[1], [], [0], [1]]},
            {"huggingface": json.dumps({"info": {"features": {"labels": {"feature": {"names": ["bad", "good"]}}}}})},
            row_group_size=3,
        ),
    }


def encoded_tables(out):
    """Each in `encoded/`, named after its encoding, and as UTF-8 in `decoded/`."""
    sentences = {
        "cp1252": "Le café était très bon, et le service n’a pas été lent pour 5 €",
        "cp1250": "Ten film bardzo mi się podobał, bo świetnie pokazuje życie na wsi",
        "cp1251": "Этот фильм мне очень понравился, и я посмотрю его ещё раз",
        "koi8-r": "Этот фильм мне очень понравился, и я посмотрю его снова",
        "cp1254": "Bu filmi çok beğendim ve bir kez daha izlemek için sabırsızlanıyorum",
        "gbk": "这部电影非常好看，我们一家人都很喜欢",
        "big5": "這部電影非常好看，我們一家人都很喜歡",
        "shift_jis": "この映画はとても面白かったので、もう一度見たいです",
        "euc-kr": "이 영화는 정말 재미있어서 다시 보고 싶습니다",
    }
    for encoding, sentence in sentences.items():
        text = "text,label\n" + "".join(f'"{sentence} {row}",{row % 2}\n' for row in range(12))
        for folder, content in (("encoded", text.encode(encoding)), ("decoded", text.encode())):
            (out / folder).mkdir(exist_ok=True)
            (out / folder / encoding).write_bytes(content)


def main(out):
    encoded_tables(out)
    for folder, files in (("same", same_table()), ("special", special_cases())):
        (out / folder).mkdir()
        for name, content in files.items():
            (out / folder / name).write_bytes(content)
    (out / "same.json").write_text(json.dumps([(text, None, label) for text, label in ROWS]))
    for name, rows in (read_all() if data_folder() else {}).items():
        path = out / "real" / f"{name}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(rows))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
