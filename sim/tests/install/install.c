#include "cancelsim.h"
#include "tests/support/support.h"

static const char program[] = "import asyncio\n"
                              "async def main():\n"
                              "    try:\n"
                              "        await asyncio.wait_for(asyncio.Event().wait(), 2)\n"
                              "    except asyncio.TimeoutError:\n"
                              "        print('too', 'slow')\n"
                              "asyncio.run(main())\n";

static Finished succeeded(Finished finished) {
    assert_status(finished, 0);
    return finished;
}

static void make(const char *arguments) {
    succeeded(run_shell("make -C '%s' %s", repository_path("."), arguments));
}

static void install(void) {
    make("install PREFIX=\"$PWD/prefix\"");
}

static void assert_runs_its_main_job(const char *installed) {
    scratch_file("app.py", program);
    assert_contains(succeeded(run_shell("%s run app.py", installed)).out, "too slow");
    Finished stored = run_shell("sqlite3 traces/cancelsim.db "
                                "\"SELECT time_ns FROM events WHERE kind = 'timeout_translated'\"");
    cr_assert_str_eq(stored.out, "2000000000\n");
}

Test(install, runs_outside_the_checkout, .init = install) {
    assert_runs_its_main_job("prefix/bin/cancelsim");
}

Test(install, stages_under_destdir_and_uninstalls) {
    const char *places = "DESTDIR=\"$PWD/with space\" PREFIX=/opt/tools";
    make(formatted("install %s", places));
    Finished listed = run_shell("cd 'with space' && find . ! -type d | LC_ALL=C sort | "
                                "grep -vE '/(doc|scenarios|traces)/'");
    cr_assert_str_eq(listed.out, "./opt/tools/bin/cancelsim\n"
                                 "./opt/tools/include/cancelsim.h\n"
                                 "./opt/tools/lib/libcancelsim.so\n"
                                 "./opt/tools/lib/libcancelsim.so.0\n"
                                 "./opt/tools/lib/pkgconfig/cancelsim.pc\n"
                                 "./opt/tools/share/bash-completion/completions/cancelsim\n"
                                 "./opt/tools/share/cancelsim/scenario.schema.json\n"
                                 "./opt/tools/share/man/man1/cancelsim.1\n");
    const char *flags = file_text(scratch_path("with space/opt/tools/lib/pkgconfig/cancelsim.pc"));
    assert_contains(flags, "libdir=/opt/tools/lib\n");
    make(formatted("uninstall %s", places));
    cr_assert_str_empty(run_shell("find 'with space' ! -type d").out);
}

Test(install, library_exports_just_what_the_header_declares, .init = install) {
    succeeded(run_shell("diff <(nm -Dj --defined-only prefix/lib/libcancelsim.so | sort) "
                        "<(grep -oP 'cancelsim_\\w+(?=\\()' prefix/include/cancelsim.h | sort)"));
}

Test(install, the_example_builds_as_the_manual_says_and_runs, .init = install) {
    scratch_file("app.py", program);
    Finished finished = run_shell(
        "export PKG_CONFIG_PATH=$PWD/prefix/lib/pkgconfig; manual=prefix/share/doc/cancelsim; "
        "cp $manual/example.c . && eval \"$(grep '^cc ' $manual/library.md)\" && ./example app.py");
    assert_contains(succeeded(finished).out, "micropython\n  2s too slow\n  returned\n");
}

Test(install, package_runs_outside_the_checkout) {
    make("deb DEB_FOLDER=\"$PWD\"");
    Finished fields = succeeded(run_shell("dpkg-deb --field cancelsim_*.deb Version Depends"));
    assert_contains(fields.out, "Version: " CANCELSIM_VERSION "\n");
    assert_contains(fields.out, "libsqlite3-0");
    succeeded(run_shell("dpkg-deb --extract cancelsim_*.deb unpacked"));
    assert_runs_its_main_job("unpacked/usr/bin/cancelsim");
}
