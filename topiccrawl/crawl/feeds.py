"""CSV feeds (`-O pages.csv`) in which page text stays text."""

from typing import Any

from scrapy.exporters import CsvItemExporter

from topiccrawl.files.csv_output import guarded
from topiccrawl.study.rows import to_json


class TextCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        return guarded([to_json(value) if isinstance(value, list | dict) else value])[0]
