// Which files a scan takes, and what it makes of the folders around them.
#include "scan/files.h"
#include "tests/support/support.h"

#include <unistd.h>

static void write_files(const char *names) {
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    for (char **name = list; *name; name++)
        scratch_file(*name, "");
}

// "path=module@root:root" for each file that the operand stands for, a line each; or the error.
static const char *placed(const char *operand) {
    cr_assert_eq(chdir(scratch_path(".")), 0);
    g_autoptr(ConfigReader) reader = config_reader_new();
    CancelsimError *error = NULL;
    const Config *config = config_for(reader, operand, &error);
    g_autoptr(GPtrArray) paths =
        config ? scan_find_files((char *[]){(char *)operand, NULL}, config, &error) : NULL;
    GString *text = g_string_new(paths ? "" : error->message);
    cancelsim_error_free(error);
    g_autoptr(ImportLayout) layout = import_layout_new(config);
    for (uint32_t i = 0; paths && i < paths->len; i++) {
        ScanFile file = import_layout_place(layout, paths->pdata[i]);
        g_autofree char *roots = g_strjoinv(":", (char **)file.roots);
        g_string_append_printf(text, "%s=%s@%s\n", file.path, file.module, roots);
    }
    return keep(g_string_free(text, FALSE));
}

Test(project_files, tests_and_installed_or_ignored_code_are_left_out) {
    write_files("app.py conftest.py tests/a.py pkg/test/b.py env/pyvenv.cfg env/c.py .tox/d.py "
                "node_modules/e.py build/f.py made_pb2.py notes.txt test_utils.py");
    scratch_file("test_app.py", "async def test_it(): pass\n");
    scratch_file(".gitignore", "build/\n*_pb2.py\n");
    assert_status(run_shell("git init -q . && ln -s app.py same.py && ln -s .. up && "
                            "mkfifo pipe.py"),
                  0);
    cr_assert_str_eq(placed("."), "app.py=app@.\ntest_utils.py=test_utils@.\n");
    assert_contains(placed("test_app.py"), "test_app.py=");
    assert_contains(placed("build"), "build/f.py=");
    assert_contains(placed("tests"), "tests/a.py=");
}

Test(project_files, nothing_in_a_repository_is_run) {
    write_files("app.py");
    assert_status(run_shell("git init -q . && git add . && git config core.fsmonitor 'touch ran'"),
                  0);
    assert_contains(placed("."), "app.py=");
    cr_assert_not(g_file_test(scratch_path("ran"), G_FILE_TEST_EXISTS));
}

Test(project_files, a_folder_with_no_python_is_an_error) {
    write_files("empty/notes.txt a.json");
    assert_contains(placed("empty"), "no Python to scan in empty");
    assert_contains(placed("gone"), "cannot read gone");
    assert_contains(placed("a.json"), "scan takes Python source");
}

Test(project_files, a_package_is_named_from_its_source_folder) {
    write_files("pyproject.toml src/pool/__init__.py src/pool/io/link.py tools/drain.py");
    cr_assert_str_eq(placed("./src//pool"), "src/pool/__init__.py=pool@src\n"
                                            "src/pool/io/link.py=pool.io.link@src:src/pool/io\n");
    cr_assert_str_eq(placed("tools"), "tools/drain.py=drain@tools:src\n");
}

Test(project_files, a_namespace_is_shared_by_the_projects_of_a_repository) {
    write_files(".git/HEAD core/pyproject.toml core/acme/core/__init__.py plugins/tts/setup.py");
    scratch_file("plugins/tts/acme/plugins/tts/__init__.py", "import tts\nfrom acme import core\n");
    assert_contains(placed("plugins"), "__init__.py=acme.plugins.tts@plugins/tts:.:core\n");
}

Test(project_files, a_package_in_a_plain_folder_is_named_as_it_imports_itself) {
    write_files("pyproject.toml backend/app/__init__.py backend/app/models.py");
    scratch_file("backend/app/db.py", "from app.models import Row\n");
    cr_assert_str_eq(placed("backend/app/db.py"), "backend/app/db.py=app.db@backend:.\n");
    scratch_file("backend/app/db.py", "from backend.app import models\n");
    cr_assert_str_eq(placed("backend/app/db.py"), "backend/app/db.py=backend.app.db@.\n");
}

Test(project_files, firmware_sees_its_lib_and_relative_imports_get_a_package) {
    write_files("main.py lib/mqtt.py");
    scratch_file("drivers/bus.py", "from . import pins\n");
    cr_assert_str_eq(placed("."), "drivers/bus.py=drivers.bus@.:drivers:lib\n"
                                  "lib/mqtt.py=mqtt@lib\nmain.py=main@.:lib\n");
}

Test(project_files, exclusions_read_as_in_gitignore) {
    write_files("a.py docs/b.py pkg/docs/c.py pkg/gen/x/d_gen.py pkg/e.py old/f.py pkg/old/g.py");
    scratch_file("pyproject.toml",
                 "[tool.cancelsim]\nexclude = ['docs/', 'pkg/**/*_gen.py', '/old', 'a.py']\n");
    cr_assert_str_eq(placed("."), "pkg/e.py=e@pkg:.\npkg/old/g.py=g@pkg/old:.\n");
    cr_assert_str_eq(placed("docs/b.py"), "");
}

Test(project_files, a_slip_in_the_settings_is_shown_at_its_line) {
    static const struct {
        const char *setting;
        const char *error;
    } cases[] = {
        {"exlude = []", "did you mean \"exclude\"?"},
        {"allow = ['lost-cancle']", "did you mean \"lost-cancel\"?"},
        {"exclude = [1]", "exclude takes a list of strings"},
        {"runtimes = 'pypy'", "unknown runtime \"pypy\""},
        {"path = ['gone']", "there is no folder \"gone\""},
        {"baseline = 2020-01-01", "baseline takes a path"},
        {"allow = = 1", "Invalid value"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        scratch_file("pyproject.toml", formatted("\xEF\xBB\xBF[project]\r\nname = 'allow'\r\n"
                                                 "[tool.cancelsim]\r\n%s\r\n",
                                                 cases[i].setting));
        assert_contains(placed("."), "pyproject.toml:4:1: error: ");
        assert_contains(placed("."), cases[i].error);
    }
}

static const char *declared_by(const char *file, const char *text) {
    scratch_file(file, text);
    g_autoptr(ConfigReader) reader = config_reader_new();
    CancelsimError *error = NULL;
    GString *names = g_string_new(NULL);
    write_runtimes(names, config_for(reader, scratch_file("src/app.py", ""), &error)->declared);
    return keep(g_string_free(names, FALSE));
}

Test(project_files, versions_are_read_from_each_kind_of_specifier) {
    static const char *const cases[][2] = {
        {">=3.8, <3.13", "cpython-3.10 to 3.12"},
        {"~=3.13", "cpython-3.13 to 3.15"},
        {"~=3.12.2", "cpython-3.12"},
        {"==3.11.*", "cpython-3.11"},
        {">3.14", "cpython-3.14 and 3.15"},
        {"<=3.11", "cpython-3.10 and 3.11"},
        {">=3.14,!=3.15.*", "cpython-3.14"},
        {"<3.9", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        cr_expect_str_eq(declared_by("pyproject.toml",
                                     formatted("[project]\nrequires-python = '%s'\n", cases[i][0])),
                         cases[i][1]);
    cr_expect_str_eq(
        declared_by("pyproject.toml", "[tool.poetry.dependencies]\npython = '^3.14'\n"),
        "cpython-3.14 and 3.15");
    cr_expect_str_eq(declared_by("src/.python-version", "# 3.10\r\n3.12.4\r\ncpython@3.13\r\n"),
                     "cpython-3.12 and 3.13");
}
