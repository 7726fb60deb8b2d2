// What must not keep a scan from the code beyond it.
#include "tests/scan/summary.h"

Test(obstacles, a_large_table_at_the_top_level) {
    assert_scan("import struct\n"
                "WORDS = [struct.pack(\">H\", value) for value in range(0x10000)]\n"
                "class Client:\n"
                "    async def call(self):\n"
                "        word = WORDS[1]\n"
                "        self._busy += 1\n"
                "        await self.link.call()\n"
                "        self._busy -= 1\n",
                "half-done-state:6 1/1");
}

Test(obstacles, the_loop_argument_of_old_code) {
    assert_scan("import asyncio\n"
                "class Client:\n"
                "    async def call(self):\n"
                "        await asyncio.sleep(1, loop=self._loop)\n"
                "        self._busy += 1\n"
                "        await self.link.call()\n"
                "        self._busy -= 1\n",
                "half-done-state:5 2/2");
}

Test(obstacles, keywords_that_a_callee_requires) {
    assert_scan("def address(*, host, port):\n"
                "    return host, port\n"
                "class Client:\n"
                "    async def call(self, **options):\n"
                "        peer = address(**options)\n"
                "        self._busy += 1\n"
                "        await self.link.call()\n"
                "        self._busy -= 1\n",
                "half-done-state:6 1/1");
}

Test(obstacles, a_parser_that_rejects_whatever_is_made_up) {
    assert_scan("def parse(text):\n"
                "    for part in text.split(\":\"):\n"
                "        a, b = (digit for digit in part if False)\n"
                "    raise ValueError(text)\n"
                "    return a\n"
                "class Client:\n"
                "    async def call(self, text):\n"
                "        peer = parse(text)\n"
                "        self._busy += 1\n"
                "        await self.link.call()\n"
                "        self._busy -= 1\n",
                "half-done-state:9 1/1");
}

Test(obstacles, a_package_that_star_imports_many_modules_which_import_from_it) {
    g_autoptr(GString) package = g_string_new(NULL);
    for (int i = 0; i < 60; i++) {
        g_string_append_printf(package, "from .part%d import *\n", i);
        scratch_file(formatted("parts/part%d.py", i),
                     formatted("from . import utils\ndef make%d():\n    return utils.x\n", i));
    }
    scratch_file("parts/__init__.py", package->str);
    scratch_file("parts/utils.py", "x = 1\n");
    assert_scan("import parts\n"
                "async def use():\n"
                "    await parts.absent(parts.make0(), parts.make59())\n",
                "1/1");
}

Test(obstacles, coroutines_lie_behind_a_switch) {
    static const char source[] = "from settings import IS_BLOCKING\n"
                                 "if IS_BLOCKING:\n"
                                 "    pass\n"
                                 "else:\n"
                                 "    async def use(lock, link):\n"
                                 "        await lock.acquire()\n"
                                 "        await link.read()\n"
                                 "        lock.release()\n";
    assert_scan(source, "leaked-resource:6 2/2");
}

Test(obstacles, a_timeout_is_of_an_older_version) {
    static const char source[] = "import async_timeout\n"
                                 "async def use(lock, link, loop):\n"
                                 "    with async_timeout.timeout(timeout=5, loop=loop):\n"
                                 "        await lock.acquire()\n"
                                 "        await link.read()\n"
                                 "        lock.release()\n";
    assert_scan(source, "leaked-resource:4 2/2");
}

Test(obstacles, the_guard_of_another_module_hides_no_await) {
    scratch_file("guards.py", "async def check(user):\n"
                              "    raise PermissionError\n");
    assert_scan("from guards import check\n"
                "async def use(user, lock, link):\n"
                "    await check(user)\n"
                "    await lock.acquire()\n"
                "    await link.read()\n"
                "    lock.release()\n",
                "leaked-resource:4 3/3");
}

Test(obstacles, options_have_whatever_keys_a_helper_reads) {
    assert_scan("from typing import Any\n"
                "def address(options):\n"
                "    return options['host'], options['port']\n"
                "async def dial(net, options: dict[str, Any]):\n"
                "    await net.call(address(options))\n",
                "1/1");
}

Test(obstacles, a_semaphore_with_no_permit_is_waited_for) {
    assert_scan("import asyncio\n"
                "class Query:\n"
                "    def __init__(self):\n"
                "        self._answers = asyncio.Semaphore(0)\n"
                "    async def wait(self):\n"
                "        try:\n"
                "            await asyncio.wait_for(self._answers.acquire(), 5)\n"
                "        except TimeoutError:\n"
                "            await self.link.retry()\n",
                "2/2");
}

Test(obstacles, a_lock_that_the_code_makes_is_never_held_twice) {
    assert_scan(
        "import asyncio\n"
        "async def both(link):\n"
        "    lock, holders = asyncio.Lock(), [link]\n"
        "    await lock.acquire()\n"
        "    asyncio.get_running_loop().call_later(9, lambda: lock.release() or holders.pop())\n"
        "    async with lock:\n"
        "        if holders:\n"
        "            await link.clash()\n",
        "2/3");
}

Test(obstacles, a_callee_that_never_ends_hides_nothing) {
    assert_scan("import itertools\n"
                "class Reader:\n"
                "    async def _pump(self):\n"
                "        for _ in itertools.count():\n"
                "            await self.link.poll()\n"
                "    async def read(self):\n"
                "        self.is_reading = True\n"
                "        await self._pump()\n"
                "        self.is_reading = False\n",
                "half-done-state:7 2/2");
}

Test(obstacles, a_positional_only_name_is_spelled_as_written) {
    scratch_file("library.py", "async def fetch(link, /):\n"
                               "    link.lock()\n"
                               "    await link.poll()\n"
                               "    link.unlock()\n");
    cr_assert(strstr(CANCELSIM("scan", "library.py", "--no-db").out, " link.unlock() is never"));
}

Test(obstacles, a_metaclass_prepares_what_is_unknown) {
    assert_scan("import registry\n"
                "class Meta(type):\n"
                "    @classmethod\n"
                "    def __prepare__(cls, name, bases):\n"
                "        return registry.namespace()\n"
                "class App(metaclass=Meta):\n"
                "    async def serve(self):\n"
                "        self.is_busy = True\n"
                "        await self.link.poll()\n"
                "        self.is_busy = False\n",
                "half-done-state:8 1/1");
}
