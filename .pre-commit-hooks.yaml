- id: cancelsim
  name: cancelsim scan
  description: Finds cancellation bugs in asyncio code. It needs cancelsim on the PATH.
  entry: cancelsim scan --no-db
  language: system
  types: [python]
  exclude: (^|/)(tests?/|test_[^/]*$|[^/]*_test\.py$|conftest\.py$)
  require_serial: true
