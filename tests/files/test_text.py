import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.errors import InputError, OutsideError
from bot.files.text import decode, read_text, replacing, write_text

TEXT = "name: città\nnote: “perché” – €5\n"


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_text_reads_the_same_however_it_was_saved(encoding, ending):
    assert decode(TEXT.replace("\n", ending).encode(encoding), "it") == TEXT


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_single_accent_survives_in_a_file_of_any_length(encoding):
    lines = [form.format(letter) for letter in "éàÈñßø€°’" for form in ("{}", "A=caf{}\n")]
    for text in ("", *lines, "# comment\n" * 50_000 + "name: Forlì"):
        assert decode(text.encode(encoding), "it") == text


@pytest.mark.parametrize(
    "data",
    [b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"a: b\n" * 50 + b"\0", codecs.BOM_UTF16_LE + b"a"],
)
def test_damaged_or_binary_content_is_refused(data):
    with pytest.raises(InputError, match=r"Cannot read the glossary.*UTF-8"):
        decode(data, "the glossary")


@given(st.binary(max_size=40))
def test_any_bytes_give_clean_text_or_a_message(data):
    try:
        assert not set(decode(data, "it")) & {"\r", "\0"}
    except InputError as error:
        assert "Save it as UTF-8" in str(error)


def test_each_way_of_failing_to_read_is_named(tmp_path):
    (tmp_path / "big").write_text("x" * 11)
    for name, cause in (("big", "limit of 10"), ("gone", "does not exist"), (".", "is a folder")):
        with pytest.raises(InputError, match=f"The SQL file .*{cause}"):
            read_text(tmp_path / name, "SQL file", limit=10)


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    path = tmp_path / "kept"
    path.write_text("old")
    with pytest.raises(OutsideError, match="No space"), replacing(path) as temporary:
        temporary.write_text("half")
        raise OSError(28, "No space left on device")
    assert [(p.name, p.read_text()) for p in tmp_path.iterdir()] == [("kept", "old")]


def test_a_replaced_file_keeps_its_permissions_and_its_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )
