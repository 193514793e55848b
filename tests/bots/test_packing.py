import gzip
import hashlib
import io
import os
import pickle
import random
import stat
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from botbout.bots import (
    BotError,
    MissingRuntime,
    Room,
    bot_name,
    distinct_names,
    find_bots,
    pack,
    pack_upload,
)
from botbout.bots.packing.archives import read_archive, write_zip
from botbout.bots.packing.files import MIB
from botbout.errors import InputError
from tests.bots.bench import PAPER_PY, tarred, zipped

FILES = {"main.py": PAPER_PY, "data/año.txt": "1\r\n"}


def contents(bundle):
    archive = zipfile.ZipFile(io.BytesIO(bundle.data))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def zip_member(name, kind):
    info = zipfile.ZipInfo(name)
    info.external_attr = (kind | 0o644) << 16
    return info


def test_a_bundle_is_a_plain_zip_named_by_its_hash(tmp_path):
    bundle = pack(write(tmp_path / "my bot", FILES))
    assert (bundle.name, contents(bundle)) == ("my bot", FILES)
    assert bundle.digest == hashlib.sha256(bundle.data).hexdigest()


def test_a_single_file_brings_only_itself(tmp_path):
    bundle = pack(write(tmp_path, FILES) / "main.py")
    assert (bundle.name, list(contents(bundle))) == ("main", ["main.py"])


CLUTTER = {"__MACOSX/ada/._main.py": "x", "ada/.DS_Store": "x", "ada/__pycache__/a.pyc": "x"}
WRAPPED = {f"ada/{name}": text for name, text in FILES.items()}


@pytest.mark.parametrize(
    ("filename", "data"),
    {
        "ada.zip": zipped(dict(reversed(FILES.items()))),
        "ada.ZIP": zipped(WRAPPED | CLUTTER),
        "C:\\Users\\ada.zip": zipped({n.replace("/", "\\"): t for n, t in WRAPPED.items()}),
        "ada.tar.gz": tarred({f"./{name}": text for name, text in WRAPPED.items()}),
        "ada.tgz": tarred({"main.py": PAPER_PY, "data/an\u0303o.txt": "1\r\n"}),
        "ada.tar": gzip.decompress(tarred(FILES)),
        "ada": zipped(FILES),
        "a/ada.zip": tarred(FILES),
    }.items(),
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_way_of_packing_the_same_files_gives_the_same_bundle(tmp_path, filename, data):
    folder = write(tmp_path / "ada", FILES)
    (folder / "main.py").chmod(0o700)
    os.utime(folder / "main.py", (0, 0))
    assert pack_upload(filename, data) == pack(folder)


def test_utf8_names_in_a_zip_that_does_not_say_so_keep_their_accents():
    data = zipped({"aXXo.py": PAPER_PY}).replace(b"aXXo", "año".encode())
    assert list(contents(pack_upload("a.zip", data))) == ["año.py"]


def test_a_file_name_that_is_not_utf8_is_read_as_windows_text():
    assert pack_upload(os.fsdecode(b"a\xf1o.py"), b"x").name == "año"


def test_bot_toml_gives_the_name():
    assert pack_upload("a.zip", zipped({**FILES, "bot.toml": 'name = "Ada"'})).name == "Ada"


def test_the_present_folder_has_its_own_name(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "ada.v2", FILES))
    assert bot_name(type(tmp_path)()) == "ada.v2"


def test_a_league_folder_passes_over_what_is_not_meant_as_a_bot(tmp_path):
    bots = ["b.py", "Broken.xyz", "readme_bot.js", "team/main.py"]
    others = ["README", "README.md", ".git/x", "tournament.toml", "__MACOSX/x", "__pycache__/x"]
    others += ["dynamite-cli.js", "bot_runner.py", "rpsrunner.py"]
    write(tmp_path, dict.fromkeys(bots + others + ["b.py~", "Thumbs.db", "LICENSE"], ""))
    found = [path.name for path in find_bots(tmp_path)]
    assert found == ["Broken.xyz", "b.py", "readme_bot.js", "team"]


def test_a_missing_path_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere.*No such file"):
        find_bots(tmp_path / "nowhere")
    with pytest.raises(BotError, match=r"nowhere.*No such file"):
        pack(tmp_path / "nowhere")


def test_a_repeated_name_gets_a_number_that_no_other_bot_has():
    assert distinct_names(["a", "a", "a-2", "a"]) == ["a", "a-3", "a-2", "a-4"]


@given(st.lists(st.sampled_from(["a", "a-2", "a-2-2", "a-3", "b"])))
def test_distinct_names_never_clash(names):
    assert len(set(distinct_names(names))) == len(names)


def test_a_missing_runtime_can_be_sent_between_processes():
    error = pickle.loads(pickle.dumps(MissingRuntime("It needs Go.", "go")))
    assert (str(error), error.runtime) == ("It needs Go.", "go")


@pytest.mark.parametrize("make", [zipped, tarred])
@pytest.mark.parametrize("path", ["../x", "a/../../x", "/x", "..\\x", "C:\\x", "__MACOSX/../../x"])
def test_a_path_that_leads_out_is_refused(make, path):
    with pytest.raises(BotError, match="leads outside the bot"):
        pack_upload("a.zip", make({**FILES, path: "x"}))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE])
@pytest.mark.parametrize("target", ["../x", "/x", "data/../../x"])
def test_a_link_that_leads_out_of_a_tar_is_refused(kind, target):
    with pytest.raises(BotError, match="link 'out' leads outside"):
        pack_upload("a.tgz", tarred(FILES, out=(kind, target)))


def test_a_link_that_leads_out_of_a_zip_is_refused():
    with pytest.raises(BotError, match="link 'out' leads outside"):
        pack_upload("a.zip", zipped({**FILES, zip_member("out", stat.S_IFLNK): "../x"}))


@pytest.mark.parametrize("target", ["../rival.py", "..", "{tmp}/rival.py"])
def test_a_link_that_leads_out_of_a_folder_is_refused(tmp_path, target):
    write(tmp_path, {"rival.py": "secret", "ada/main.py": PAPER_PY})
    (tmp_path / "ada/out").symlink_to(target.format(tmp=tmp_path))
    with pytest.raises(BotError, match="link 'out' leads outside"):
        pack(tmp_path / "ada")


def test_links_inside_the_bot_become_copies(tmp_path):
    links = {"a.py": "main.py", "more": "data", "b.txt": "more/año.txt", "gone": "nothing"}
    write(tmp_path, FILES)
    for name, target in links.items():
        (tmp_path / name).symlink_to(target)
    bundle = pack(tmp_path)
    assert contents(bundle) == FILES | {"a.py": PAPER_PY, "more/año.txt": "1\r\n", "b.txt": "1\r\n"}
    members = {name: (tarfile.SYMTYPE, target) for name, target in links.items()}
    assert pack_upload("a.tgz", tarred(FILES, **members)).data == bundle.data


def test_links_in_a_circle_are_refused():
    with pytest.raises(BotError, match="circle"):
        pack_upload("a.tgz", tarred(FILES, a=(tarfile.SYMTYPE, "b"), b=(tarfile.SYMTYPE, "a")))


def test_a_file_beneath_a_link_is_refused():
    with pytest.raises(BotError, match="'data' is both a folder and a file or link"):
        pack_upload("a.tgz", tarred(FILES, data=(tarfile.SYMTYPE, ".")))


@pytest.mark.parametrize("kind", [tarfile.CHRTYPE, tarfile.BLKTYPE, tarfile.FIFOTYPE])
def test_a_device_in_a_tar_is_refused(kind):
    with pytest.raises(BotError, match="'odd' is a device file"):
        pack_upload("a.tgz", tarred(FILES, odd=(kind, "")))


def test_a_pipe_is_refused_without_being_opened(tmp_path):
    os.mkfifo(write(tmp_path, FILES) / "odd.py")
    for path in (tmp_path, tmp_path / "odd.py"):
        with pytest.raises(BotError, match=r"'odd\.py' is a device file"):
            pack(path)


def test_5000_files_pass_and_one_more_is_refused():
    files = {f"{number}.txt": "" for number in range(5000)}
    assert len(contents(pack_upload("a.zip", zipped(files)))) == 5000
    with pytest.raises(BotError, match="more than 5,000 files"):
        pack_upload("a.zip", zipped(files | {"main.py": ""}))


def test_copies_of_linked_files_count_towards_the_size():
    links = {f"copy{number}": (tarfile.SYMTYPE, "big") for number in range(200)}
    with pytest.raises(BotError, match="200 MiB unpacked"):
        pack_upload("a.tgz", tarred({"big": bytes(MIB)}, **links))


def zip_bomb():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for number in range(3):
            archive.writestr(str(number), bytes(70 * MIB))
    return data.getvalue()


def tar_bomb(kind):
    info = tarfile.TarInfo("big")
    info.size, info.type = 201 * MIB, kind
    return gzip.compress(info.tobuf()) + gzip.compress(bytes(MIB)) * 202


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (zip_bomb, "200 MiB unpacked"),
        (lambda: tar_bomb(tarfile.REGTYPE), "200 MiB unpacked"),
        (lambda: tar_bomb(tarfile.XHDTYPE), "damaged"),
    ],
)
def test_a_bomb_is_refused_before_it_is_unpacked(make, message):
    data = make()
    tracemalloc.start()
    try:
        with pytest.raises(BotError, match=message):
            pack_upload("a.zip", data)
        assert tracemalloc.get_traced_memory()[1] < 5 * MIB
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "mib", "message"), [("a.zip", 51, "50 MiB packed"), ("a/b", 201, "200 MiB unpacked")]
)
def test_a_large_file_is_refused_by_its_size(tmp_path, name, mib, message):
    os.truncate(write(tmp_path, {name: ""}) / name, mib * MIB)
    with pytest.raises(BotError, match=message):
        pack(tmp_path / name.partition("/")[0])


def test_a_large_file_is_packed_hastily_unless_it_would_then_not_fit(monkeypatch):
    monkeypatch.setattr("botbout.bots.packing.archives._LARGE_FILE_BYTES", 1000)
    files = {"net": " ".join(str(number**2 % 977) for number in range(20_000)).encode()}
    hasty = write_zip(files, Room())
    tight = write_zip(files, Room((len(hasty) - 200) / 2**20))
    assert len(tight) < len(hasty)
    assert read_archive(tight) == read_archive(hasty) == files


def test_a_folder_is_refused_if_it_would_pack_too_large(tmp_path):
    (tmp_path / "noise").write_bytes(random.Random(1).randbytes(2 * MIB))
    with pytest.raises(BotError, match="larger than 1 MiB"):
        pack(tmp_path, Room(1))


@pytest.mark.parametrize(
    ("filename", "data", "message"),
    [
        ("a.py", b"", "is empty"),
        ("a.zip", zipped({}), "holds no files"),
        ("a.zip", b"print(1)", "damaged"),
        ("a.zip", zipped(FILES)[:-30], "damaged"),
        ("a.zip", zipped({"x" * 300: ""}), "too long"),
        ("", b"x", "not the name of a bot"),
        ("a\0.py", b"x", "NUL"),
    ],
)
def test_an_upload_that_holds_no_bot_is_told_why(filename, data, message):
    with pytest.raises(BotError, match=message):
        pack_upload(filename, data)


@pytest.mark.parametrize("data", [zipped(FILES), tarred(FILES)], ids=["zip", "tar"])
def test_damage_to_any_byte_of_an_archive_raises_nothing_but_a_rejection(data):
    refused = 0
    for place in range(len(data)):
        for value in (0, 1, 0xFF):
            try:
                pack_upload("a.zip", data[:place] + bytes([value]) + data[place + 1 :])
            except BotError:
                refused += 1
    assert refused > 50
