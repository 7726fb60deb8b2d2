// Situations that the asyncio tests of CPython and MicroPython set up, and chance hardly would.
#include "tests/conformance/grammar.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// clang-format off
const Rule upstream_rules[] = {
    // A queue of waiters, of which some in the middle are cancelled around the wake-up.
    {"compound", 12, ON_ALL, LOCKS, "{'with':'$lock','do':[{'let':'crowd','value':[@holder,@holder,@holder,@holder]},@pause,@thin]},@thin,@pause"},
    {"compound", 12, ON_CPYTHON, PERMITS, "{'let':'crowd','value':[@holder,@holder,@holder,@holder]},@pause,@thin,{'release':'$permits'},@thin,@more_permits,@pause"},
    {"compound", 8, ON_ALL, EVENTS, "{'let':'crowd','value':[@waiter,@waiter,@waiter]},@pause,@thin,{'set':'$event'},@thin,@pause"},
    {"compound", 12, ON_CPYTHON, CONDITIONS, "{'let':'crowd','value':[@listener,@listener,@listener]},@pause,{'with':'$condition','do':[@thin,@notify,@thin,@pause,@thin]},@pause"},
    {"compound", 12, ON_CPYTHON, QUEUES, "{'let':'crowd','value':[@customer,@customer,@customer]},@pause,@thin,@act,@thin,@pause"},
    {"holder", 1, ON_ALL, 0, "{'create_task':{'call':'hold','args':[@guard,@label,@seconds]}}"},
    {"waiter", 1, ON_ALL, 0, "{'create_task':{'call':'relay','args':[{'wait_on':'$event'},@label]}}"},
    {"listener", 1, ON_ALL, 0, "{'create_task':{'call':'relay','args':[{'call':'listen'},@label]}}"},
    {"customer", 1, ON_ALL, 0, "{'create_task':{'call':'relay','args':[{'get':'$queue'},@label]}}"},
    {"customer", 1, ON_ALL, 0, "{'create_task':{'call':'relay','args':[{'put':'$queue','value':1},@label]}}"},
    {"thin", 3, ON_ALL, 0, "{'cancel':{'index':'$crowd','at':@size}}"},
    {"thin", 1, ON_ALL, 0, "{'sleep':0}"},
    {"thin", 1, ON_ALL, 0, "'pass'"},
    {"more_permits", 1, ON_ALL, 0, "{'repeat':@size,'do':[{'release':'$permits'}]}"},
    {"notify", 1, ON_ALL, 0, "{'notify':'$condition','count':2048}"},
    {"wait", 2, ON_CPYTHON, CONDITIONS | MISUSE, "{'wait_until':'$condition','condition':@condition,'as':'r'},@show"},
    {"risk", 1, ON_CPYTHON, PERMITS | MISUSE, "{'new':'Semaphore','size':{'eval':-1}}"},

    // Cancels at each turn of the loop, and work that refuses every one until its time is up.
    {"compound", 2, ON_ALL, 0, "{'repeat':3,'do':[@cancel,{'try':[{'sleep':0}],'except':[{'type':'CancelledError','do':[]}]}]}"},
    {"compound", 3, ON_ALL, 0, "{'create_task':@coroutine,'as':'x'},@pause,{'repeat':@parties,'do':[{'sleep':0}]},{'cancel':'$x','as':'r'},@show,{'await':'$x','as':'r'},@show"},
    {"coroutine", 3, ON_ALL, CLOCK, "{'call':'persist','args':[@instant]}"},
    {"coroutine", 2, ON_ALL, ROOM, "{'call':'relay','args':[@awaitable,@label]}"},

    // A finished task is asked more than once, and an exception is raised again in another task.
    {"wait", 2, ON_ALL, 0, "{'create_task':@coroutine,'as':'x'},@pause,{'repeat':2,'do':[{'try':[{'await':'$x','as':'r'},@show],'except':[@catch_all]},@pause]}"},
    {"handler", 1, ON_ALL, 0, "{'type':@caught,'as':'e','do':[{'await':{'create_task':{'call':'throw','args':['$e']}}}]}"},
    {"cancel", 1, ON_CPYTHON, 0, "{'cancel':@target,'message':@size}"},
    {"risk", 1, ON_CPYTHON, 0, "{'try':[{'result':@target}],'except':[{'type':'CancelledError','as':'e','do':[{'log':{'attribute':'args','of':'$e'}}]}]}"},
    {"handler", 1, ON_CPYTHON, 0, "{'type':'TimeoutError','as':'e','do':[{'log':{'attribute':'__cause__','of':'$e'}}]}"},

    {"gather", 1, ON_ALL, 0, "{'gather':[]}"},
    {"wait", 1, ON_CPYTHON, 0, "{'let':'x','value':{'eval':@coroutine}},{'gather':['$x','$x'],'as':'r'},@show"},
    {"awaitable", 1, ON_CPYTHON, ROOM, "{'apply':'asyncio.ensure_future','args':[@awaitable]}"},

    {"risk", 2, SINCE_3_11, TIMED | CLOCK, "{'log':{'method':'when','of':'$scope'}}"},
    {"compound", 1, SINCE_3_11, 0, "{'let':'scope','value':{'apply':'asyncio.timeout','args':[@seconds]}},@pause,@act,{'with':'$scope','do':@block}", TIMED},
    {"compound", 2, SINCE_3_11, CALLBACKS, "{'call_later':{'attribute':'cancel','of':'$self'},'delay':@seconds,'as':'alarm'},"
                                           "{'try':@block,'except':[{'type':'CancelledError','do':[{'if':{'uncancel':'$self'},'then':['raise']},{'raise':'TimeoutError'}]}],'finally':[{'cancel':'$alarm'}]}"},
    {"child", 1, ON_ALL, 0, "{'create_task':{'call':'branch','args':['$group',2]},'group':'$group'}"},
    {"wait", 1, SINCE_3_11, SETS, "{'let':'x','value':{'call':'instant'}},{'try':[{'create_task':'$x','group':'$group'}],'except':[{'type':'RuntimeError','do':[{'await':'$x'}]}]}"},
    {0},
};
