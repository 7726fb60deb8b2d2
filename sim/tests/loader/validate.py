"""Prints 1 or 0 for each JSON text in a file, as the schema takes it or not. A form feed ends each."""

import json
import sys
from pathlib import Path

import jsonschema

schema = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
jsonschema.Draft7Validator.check_schema(schema)
validator = jsonschema.Draft7Validator(schema)
for text in Path(sys.argv[2]).read_text(encoding="utf-8").split("\f")[:-1]:
    print(int(validator.is_valid(json.loads(text))), end="")
