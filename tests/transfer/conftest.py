import pytest
from django.core.management import call_command


@pytest.fixture
def run_import(db, tmp_path, capsys):
    """Imports a file with this content. Returns what was printed, as (summary, warnings)."""

    def run(command, content, *options, name="file.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        call_command(command, path, *options)
        output = capsys.readouterr()
        return [line.strip() for line in output.out.splitlines()], output.err

    return run
