#include "program/vocabulary.h"
#include "tests/support/support.h"

Test(docs, every_kind_of_event_is_listed) {
    const char *page = file_text("docs/trace.md");
    for (EventKind kind = 0; kind < EVENT_KIND_COUNT; kind++)
        if (event_info[kind].tier != TIER_NOTE)
            assert_contains(page, formatted("`%s`", event_info[kind].name));
}
