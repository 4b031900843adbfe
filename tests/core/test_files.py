import errno

import pytest

import grx
from grx.files import replacing


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (path := tmp_path / "result.csv").write_text("good")
    for fault in OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt():
        with pytest.raises(type(fault)), replacing(path) as file:
            file.write(b"half")
            raise fault
        assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("result.csv", "good")]


def test_a_write_keeps_links_and_permissions(tmp_path):
    (target := tmp_path / "a.ieg").write_text("")
    target.chmod(0o600)
    (link := tmp_path / "link.ieg").symlink_to(target)
    grx.write(graph := grx.Graph([[0, 0], [1, 1]]), link)
    assert link.is_symlink() and grx.read(target) == graph and target.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "message"), [("gone.ieg", "No such file"), ("a.doc", "not .doc"), ("", "folder")]
)
def test_unreadable_files_are_named(tmp_path, name, message):
    (tmp_path / "a.doc").touch()
    with pytest.raises(grx.GrxError, match=f"{name}.*{message}"):
        grx.read(tmp_path / name)


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "huge.ieg").open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    with pytest.raises(grx.GrxError, match="past the limit"):
        grx.read(path)
