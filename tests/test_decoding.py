import pytest

from pgfpress.decoding import decode, open_text
from pgfpress.errors import PressError

# A detector that goes by statistics, by a declaration or by a file's first letters misreads these.
TEXTS = ("x: ×\n", "±0.5", "Müller", "BMI,y\n°C,1\n", "# coding: cp1252\nx: naïve\n", "„Maß“ ü", "")
UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
PLACES = {
    "cp1252": "São Paulo,Genève,Zürich,Besançon",
    "cp1250": "Łódź,Świnoujście,Częstochowa,Białystok",
    "cp1251": "Москва,Казань,Самара",
    "cp1253": "Αθήνα,Θεσσαλονίκη,Ηράκλειο",
    "gb18030": "北京,上海,广州,女",
    "big5": "臺北市,高雄市,新竹縣",
    "cp932": "北海道,神奈川県,さいたま市",
    "cp949": "서울,부산,대구",
}


def read(folder, data):
    (folder / "a.csv").write_bytes(data)
    with open_text(folder / "a.csv") as stream:
        return stream.read()


def table(names):
    return "site,x\n" + "".join(f"{name},1\n" for name in names.split(","))


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_short_texts_come_back_as_they_were_written(encoding):
    assert [decode(text.encode(encoding)) for text in TEXTS] == list(TEXTS)


@pytest.mark.parametrize("encoding", [*UNICODE, "utf-16-le", "utf-16-be"])
def test_both_readers_give_the_same_text(tmp_path, encoding):
    data = "Δt,温度\r\n1,2\r3,4\n".encode(encoding)
    assert read(tmp_path, data) == decode(data) == "Δt,温度\n1,2\n3,4\n"


@pytest.mark.parametrize("encoding", PLACES)
def test_a_code_page_is_found_however_far_down_it_shows(tmp_path, encoding):
    text = "plain,1\n" * 40_000 + table(PLACES[encoding])
    assert read(tmp_path, text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", PLACES)
def test_one_word_is_read_rightly_or_refused(tmp_path, encoding):
    for word in [
        *PLACES[encoding].split(",")[:3],
        *["area (m²)", "España"] * (encoding == "cp1252"),
    ]:
        try:
            assert read(tmp_path, table(word).encode(encoding)) == table(word)
        except PressError as error:
            assert "could say" in error.cause and "UTF-8" in error.remedy


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (
            table("Zürich").encode() + "Zürich,3\n".encode("cp1252"),
            "mixes UTF-8 .* 'Z\ufffdrich,3'",
        ),
        (table("España").encode("cp1252"), "could say 'Espańa,1' .* or 'España,1'"),
        (table("シダモ語,クリー語,マールワーリー語").encode("cp932"), "too few words"),
        (table("é").encode("utf-16")[:-1], "is cut short"),
        (b"a,b\n1,2\n" + bytes(200) + b"\1\2\3", "is not text"),
    ],
    ids=["mixed", "ambiguous", "unknown", "cut", "binary"],
)
def test_what_might_be_misread_is_refused_but_can_be_decoded(tmp_path, data, cause):
    with pytest.raises(PressError, match=f"a.csv: .*{cause}"):
        read(tmp_path, data)
    assert decode(data).startswith(("site,x\n", "a,b\n"))
