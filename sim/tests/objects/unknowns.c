// An unknown can be whatever the program tests it for, and stays consistent. Each case is the body
// of main, where `net` is an unknown module.
#include "tests/support/support.h"

static Finished explore(const char *body) {
    scratch_file("app.py", formatted("import asyncio, collections, contextlib, enum, net, uuid\n"
                                     "def reach(): print('reached'); assert False\n"
                                     "def check(holds): holds or reach()\n"
                                     "# cancelsim: explore={'max_cancels': 0}\n"
                                     "async def main():\n%s\nasyncio.run(main())\n",
                                     body));
    return CANCELSIM("explore", "app.py", "--no-db", "--runtime", "cpython-3.13", "--jobs", "1",
                     "--witness", "witness.json");
}

static void assert_reaches(const char *body) {
    Finished found = explore(body);
    cr_assert_eq(found.status, 1, "%s\n%s%s", body, found.out, found.err);
    Finished replayed = CANCELSIM("run", "witness.json", "--no-db");
    cr_assert(strstr(replayed.out, "reached"), "%s\n%s%s", body, replayed.out, replayed.err);
}

static void assert_holds(const char *body) {
    Finished searched = explore(body);
    cr_assert_eq(searched.status, 0, "%s\n%s%s", body, searched.out, searched.err);
}

G_GNUC_NULL_TERMINATED static void for_each_body(void (*check)(const char *), ...) {
    va_list bodies;
    va_start(bodies, check);
    for (const char *body; (body = va_arg(bodies, const char *));)
        check(body);
    va_end(bodies);
}

#define REACHES(...) for_each_body(assert_reaches, __VA_ARGS__, NULL)
#define HOLDS(...) for_each_body(assert_holds, __VA_ARGS__, NULL)

Test(objects_unknowns, may_be_any_value_that_is_tested_for) {
    REACHES(" if await net.get() is None: reach()", " if net.get() is False: reach()",
            " if net.get().kind is net.Kind.TEXT: reach()",
            " Kind = enum.Enum('Kind', 'A B')\n if net.get() is Kind.B: reach()",
            " match net.get():\n  case {'op': 1, 'to': [_, _]}: reach()",
            " class Ping:\n  def answer(self): reach()\n if isinstance(x := net.get(), Ping): "
            "x.answer()",
            " if len(list(net.get())) == 3: reach()",
            " if f'{net.get()}!'.upper() == 'GO!': reach()",
            " if net.get() not in 'a b c d e f g h'.split(): reach()");
}

Test(objects_unknowns, may_be_any_key_or_method_name) {
    REACHES(" {'a': int, 'b': reach}[net.get()]()",
            " if handler := {'a': reach}.get(net.get()): handler()",
            " waiting = {uuid.uuid4(): reach}\n waiting.pop(await net.get(), int)()",
            " [int, reach][net.get()]()",
            " class Bot:\n  def on_quit(self): reach()\n getattr(Bot(), 'on_' + net.get())()");
}

Test(objects_unknowns, may_raise_what_a_handler_names) {
    REACHES(" try: await net.send()\n except OSError as error: print(error.errno); reach()",
            " try: net.send()\n except (net.Closed, KeyError): reach()",
            " async def send(): await net.send()\n try: await send()\n except Exception: reach()",
            " try: net.get()['id']\n except KeyError: reach()",
            " try: await asyncio.gather(net.a(), net.b())\n except OSError: reach()",
            " try:\n  async with asyncio.TaskGroup() as group: group.create_task(net.a())\n "
            "except* OSError: reach()",
            " try: int(net.text)\n except ValueError: reach()",
            " with contextlib.suppress(OSError):\n  net.send()\n  return\n reach()");
    HOLDS(" try: net.log.debug('a')\n except Exception: reach()",
          " try: await net.send()\n except asyncio.CancelledError: reach()");
}

Test(objects_unknowns, may_change_things) {
    REACHES(" up = bool(net.up)\n await asyncio.sleep(1)\n if up != bool(net.up): reach()",
            " class Model(net.Base):\n  on = False\n if Model().on: reach()",
            " before = net.state\n await asyncio.sleep(1)\n if net.state != before: reach()",
            " class Link(net.Base): pass\n link = Link()\n link.up = False\n await "
            "link.connect()\n if link.up: reach()",
            " data = bytearray(2)\n net.readinto(data)\n if data[0] == 7: reach()",
            " found = []\n net.fill(found)\n for _ in found: reach()");
    HOLDS(" up = bool(net.up)\n check(up == bool(net.up))",
          " up = net.up\n before = bool(up)\n await asyncio.sleep(1)\n check(before == bool(up))",
          " rows = [1]\n net.send(rows)\n net.log.info(rows)\n check(rows == [1])");
}

Test(objects_unknowns, may_call_what_they_are_handed) {
    REACHES(
        " class Handler:\n  async def handle(self, request): reach()\n Handler.handle\n await "
        "net.serve(Handler)",
        " class Bot(net.Client):\n  async def on_ready(self): reach()\n await Bot().start()",
        " net.subscribe(lambda topic, data: reach())\n await net.serve()",
        " async def handle(message): reach()\n net.on_message = handle\n await asyncio.sleep(1)",
        " async def handle():\n  try: await asyncio.sleep(1)\n"
        "  except asyncio.CancelledError: reach()\n net.spawn(handle())\n await asyncio.sleep(9)");
}

Test(objects_unknowns, may_drive_what_they_are_handed_to_its_end) {
    REACHES(" @contextlib.asynccontextmanager\n async def life(app):\n  yield\n  reach()\n"
            " await net.App(lifespan=life).serve()",
            " async def body():\n  yield 1\n  reach()\n await net.stream(body())",
            " calls = []\n net.on(lambda: calls.append(1))\n await net.serve()\n check(len(calls) "
            "< 2)");
}

Test(objects_unknowns, may_hold_any_key_or_argument) {
    REACHES(" if {'on': False, **net.get()}['on']: reach()",
            " def run(force=False): check(not force)\n run(**net.get())");
}

Test(objects_unknowns, may_wake_whoever_waits_for_a_callback) {
    HOLDS(" stop = asyncio.Event()\n net.on_stop(stop.set)\n await stop.wait()");
    REACHES(" stop = asyncio.Event()\n net.on_stop(stop.set)\n await stop.wait()\n reach()");
}

Test(objects_unknowns, stay_consistent) {
    HOLDS(" x = net.get()\n if x == 'a': check(x != 'b' and x and x is not None)",
          " x = net.get()\n if x is None: check(not x and not isinstance(x, str))",
          " n = net.get()\n if n > 5: check(n >= 3 and n != 0 and not n < 5)",
          " x = net.get()\n if isinstance(x, bool): check(isinstance(x, (int, str)))\n"
          " if isinstance(x, dict): check(not isinstance(x, list))",
          " rows = net.get()\n check(len(list(rows)) == len(rows) == sum(1 for _ in rows))\n"
          " check(bool(rows) == (len(rows) > 0))",
          " keys = {str(uuid.uuid4()), str(uuid.uuid4())}\n"
          " check(len(keys) == 2 and str(uuid.uuid4()) not in keys)",
          " x, table = net.get(), {'a': 1, 'b': 2}\n if x in table: check(table[x] == table[x])",
          " x = net.get()\n check(f'{x}:1' in {f'{x}:1'} and x.lower() in {x.lower()})");
}

Test(objects_unknowns, ordinarily_pass_a_guard) {
    scratch_file("app.py", "import asyncio, net\nasync def main():\n"
                           " if net.a or net.b is not None or net.c not in {1: 2}: raise OSError\n"
                           " assert net.d in (1, 2)\n assert net.d == 2\n"
                           "asyncio.run(main())\n");
    assert_status(CANCELSIM("run", "app.py", "--no-db"), 0);
    REACHES(" if net.a is not None:\n  reach()\n  raise OSError",
            " if net.a not in {1: 2}:\n  reach()\n  raise OSError");
}

Test(objects_unknowns, are_ordinarily_long_as_timeouts) {
    scratch_file(
        "app.py",
        "import asyncio, net\nasyncio.run(asyncio.wait_for(asyncio.sleep(9), net.limit))\n");
    assert_contains(CANCELSIM("run", "app.py", "--no-db").out, "returned at 9s");
    REACHES(
        " try: await asyncio.wait_for(asyncio.sleep(9), net.limit)\n except TimeoutError: reach()");
}

Test(objects_unknowns, end_a_loop_that_never_waits) {
    HOLDS(" while net.more(): pass", " while net.queue: net.queue.pop()",
          " while net.busy: net.work()", " i = 0\n while i < net.count: i += 1");
}

Test(objects_unknowns, can_be_used_anywhere) {
    HOLDS(
        " def pair(a, b, *, c): pass\n pair(*net.args, **net.options)\n"
        " pair(**{**net.options, 'c': 1})\n print({**net.options}['a'])",
        " u, items, data = net.get(), [1, 2], bytearray(2)\n items[u] = 1\n items.insert(u, 0)\n"
        " items.pop(u)\n items[u:] = []\n data[u] = 1\n data.extend(u)\n collections.deque([], u)",
        " u = net.get()\n print(f'{u:>{u}}', '%d %5s' % (u, u), next(u), list(enumerate('a', u)))\n"
        " a, *b = u\n setattr(u, u, u)\n print(type(u)(), hash(u), 'a'.ljust(u), bytes([u]))");
}

Test(objects_unknowns, are_what_an_assert_says_they_are) {
    HOLDS(" x, y = net.get(), net.get()\n assert isinstance(x, str) and x != 'a' and y is None\n"
          " assert not (net.a or net.b is not None) and net.c in {1: 2} and net.d not in (1, 2)\n"
          " check(not y and not net.a and net.c == 1)");
    REACHES(" x = net.get()\n assert x is None or x > 0\n if x: reach()");
}

// Each hides its `await`, so that the search has to doubt what it takes for granted.
#define FOUND "await net.x(); reach()"

Test(objects_unknowns, may_raise_what_no_handler_names_where_that_hides_code) {
    REACHES(
        "    t = asyncio.create_task(net.get()); await asyncio.wait([t])\n"
        "    if isinstance(t.exception(), KeyError): " FOUND,
        "    class Guard:\n"
        "        async def __aenter__(self): pass\n"
        "        async def __aexit__(self, kind, *_):\n"
        "            if kind is TimeoutError: " FOUND "\n"
        "    async with Guard(): await net.get()",
        "    try: net.get()\n    except OSError as e:\n"
        "        if isinstance(e, BrokenPipeError): " FOUND,
        "    try: 1 / net.n\n    except ZeroDivisionError: reach()",
        "    try: net.parse()\n    except SystemExit: reach()",
        "    f = asyncio.Future(); net.submit(f)\n    try: await f\n    except OSError: reach()");
}

Test(objects_unknowns, may_be_a_missing_key_where_that_is_handled) {
    REACHES("    try: {'a': 1}[net.key]\n    except KeyError: reach()",
            "    try: [1, 2][net.key]\n    except LookupError: reach()",
            "    class C:\n        def a(self): pass\n"
            "    try: getattr(C(), net.key)\n    except AttributeError: reach()");
}

Test(objects_unknowns, may_set_call_or_take_anything_where_that_hides_code) {
    REACHES("    class C: safe = True\n    c = C(); setattr(c, net.name, net.value)\n"
            "    if not c.safe: " FOUND,
            "    net.ready = False; await net.start()\n    if net.ready: " FOUND,
            "    class C(net.Base):\n        async def _run(self): " FOUND "\n"
            "    await C().start()",
            "    async def h(): " FOUND "\n    await net.serve({'routes': [('/', h)]})",
            "    t = asyncio.create_task(net.get()); await asyncio.sleep(0)\n"
            "    if t.done(): " FOUND,
            "    import sys\n    if sys.platform == 'win32': " FOUND,
            "    import os\n    if os.name != 'posix': " FOUND);
}

Test(objects_unknowns, wake_what_they_are_handed_by_a_method_that_the_program_never_names) {
    REACHES("    e = asyncio.Event(); net.watch(e); await e.wait(); reach()",
            "    q = asyncio.Queue(); net.feed(q); await q.get(); reach()",
            "    def h(): reach()\n    net.on_message += h; await asyncio.sleep(1)");
}

#define TWICE(test) "    u = await net.read()\n    check(bool(" test ") == bool(" test "))"

Test(objects_unknowns, give_the_same_when_worked_on_again) {
    HOLDS(TWICE("u[0] & 0x80"), TWICE("u + 1 > 10"), TWICE("u.startswith('a')"),
          TWICE("u.get('a')"), TWICE("u[:2] == b'ab'"),
          "    u = net.table; check(len(list(u.items())) == len(list(u)))",
          "    for at, i in enumerate(range(net.n)): check(i == at)");
    REACHES("    u = net.cache; a = bool(u.get('a')); u.set('a', 1); check(a == bool(u.get('a')))");
}

Test(objects_unknowns, fill_the_fields_of_a_record) {
    HOLDS("    import dataclasses\n    @dataclasses.dataclass\n    class C: a: int; b: int = 0\n"
          "    check(C(**net.fields).b == 0)",
          "    collections.namedtuple('P', 'x y')(*net.pair).y");
}
