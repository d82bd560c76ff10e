import pytest

from octoseg.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Gives stdout, or the error's text in place of it."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        out, run.remarks = capsys.readouterr()
        return exit.value.code or out

    return run
