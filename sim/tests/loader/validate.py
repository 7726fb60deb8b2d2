"""Prints 1 for each text that the schema takes and 0 for each other. A form feed ends a text."""

import json
import sys
from pathlib import Path

import jsonschema

schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
for text in Path(sys.argv[2]).read_text(encoding="utf-8").split("\f")[:-1]:
    print(int(validator.is_valid(json.loads(text))), end="")
