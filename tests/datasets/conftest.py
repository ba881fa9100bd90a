import re
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from pytest_supportbot_evals.core.errors import DatasetError
from pytest_supportbot_evals.datasets.load import load_cases


@pytest.fixture
def load(tmp_path):
    """Save text, bytes or {sheet title: rows} under a file name, and load it."""

    def load(name, content, **options):
        path = tmp_path / name
        if isinstance(content, dict):
            book = openpyxl.Workbook()
            book.remove(book.active)
            for title, rows in content.items():
                sheet = book.create_sheet(title)
                for row in rows:
                    sheet.append(row)
            book.save(path)
        elif content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_cases(path, name=name, **options)

    return load


@pytest.fixture
def refusal(load):
    def refusal(name, content, **options):
        with pytest.raises(DatasetError) as caught:
            load(name, content, **options)
        return str(caught.value)

    return refusal


@pytest.fixture
def rewrite_sheet(tmp_path):
    """Edit a saved workbook's XML, for what openpyxl does not write."""

    def rewrite_sheet(name, pattern, replacement):
        with ZipFile(tmp_path / name) as archive:
            members = {member: archive.read(member) for member in archive.namelist()}
        sheet = "xl/worksheets/sheet1.xml"
        members[sheet], count = re.subn(pattern, replacement, members[sheet])
        assert count
        with ZipFile(tmp_path / name, "w", ZIP_DEFLATED) as archive:
            for member, content in members.items():
                archive.writestr(member, content)

    return rewrite_sheet
