"""Feeds (`-O pages.csv`, `-O pages.xml`) in which page text stays text."""

from typing import Any

from scrapy.exporters import CsvItemExporter, XmlItemExporter

from topiccrawl.console import printable
from topiccrawl.files.csv_output import guarded
from topiccrawl.storage.rows import to_json


class TextCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return guarded(to_json(value) if isinstance(value, list | dict) else value)


class TextXmlExporter(XmlItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return _for_xml(super().serialize_field(field, name, value))


def _for_xml(value: Any) -> Any:
    """XML has no way to write control characters, and one of them makes the whole file unreadable."""
    if isinstance(value, str):
        return printable(value).replace("\ufffe", "").replace("\uffff", "")
    if isinstance(value, dict):
        return {key: _for_xml(item) for key, item in value.items()}
    return list(map(_for_xml, value)) if isinstance(value, list | tuple) else value
