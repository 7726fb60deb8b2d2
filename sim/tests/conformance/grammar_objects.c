// The program's own classes and generators, and the definitions that other rules rely on.
#include "tests/conformance/grammar.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

// clang-format off
const Rule object_rules[] = {
    {"compound", 14, ON_ALL, CLASSES, "{'with':{'new':'Session'},'as':'r','do':@block}"},
    {"compound", 3, ON_ALL, CLASSES, "{'plain_with':{'new':'Guard'},'do':@block}"},
    {"compound", 4, ON_ALL, CLASSES, "{'async_for':{'new':'Ticker'},'as':'r','do':[@show,@step]}", LOOP},
    {"compound", 2, ON_CPYTHON, CLASSES, "{'plain_with':{'apply':'contextlib.suppress','args':[{'builtin':'CancelledError'}]},'do':@block}"},
    {"compound", 4, ON_CPYTHON, CLASSES, "{'with':{'apply':{'apply':'contextlib.asynccontextmanager','args':[{'function':'lease'}]}},'do':@block}"},
    {"compound", 3, ON_CPYTHON, CLASSES, "{'let':'stream','value':{'apply':'produce'}},{'append':'$streams','value':'$stream'},{'async_for':'$stream','as':'r','do':[@show,@step]}", LOOP},
    {"compound", 2, ON_CPYTHON, CLASSES, "{'with':{'apply':'contextlib.aclosing','args':[{'apply':'produce'}]},'as':'stream','do':[{'append':'$streams','value':'$stream'},{'async_for':'$stream','as':'r','do':[@show,@inner_step]}]}"},
    {"inner_step", 1, ON_ALL, 0, "@step", LOOP},
    {"awaitable", 3, ON_CPYTHON, CLASSES, "{'new':'Deferred'}"},
    {"entering", 2, ON_ALL, 0, "[@log]"},
    {"entering", 3, ON_ALL, 0, "[@pause,{'return':@label}]"},
    {"entering", 1, ON_ALL, 0, "@block"},
    {"exiting", 4, ON_ALL, 0, "[{'log':'$error'},@pause,@log]"},
    {"exiting", 2, ON_ALL, 0, "[{'log':'$error'},{'return':@truth}]"},
    {"exiting", 1, ON_ALL, 0, "[@pause,{'return':true}]"},
    {"exiting", 2, ON_ALL, 0, "@block"},
    {0},
};

const Support supports[] = {
    {"coroutines", "'lease'", "'lease':[@pause,{'try':[{'yield':1}],'finally':@cleanup}]"},
    {"coroutines", "'produce'", "'produce':[{'try':[{'yield':1},@pause,{'yield':2}],'finally':[@pause,@log]}]"},
    {"classes", "'Session'", "'Session':{'coroutines':{'__aenter__':{'params':['me'],'do':@entering},'__aexit__':{'params':['me','kind','error','trace'],'do':@exiting}}}"},
    {"classes", "'Guard'", "'Guard':{'functions':{'__enter__':{'params':['me'],'do':[]},'__exit__':{'params':['me','kind','error','trace'],'do':[{'log':'$error'},{'return':@truth}]}}}"},
    {"classes", "'Ticker'", "'Ticker':{'functions':{'__aiter__':{'params':['me'],'do':[{'let':{'attribute':'left','of':'$me'},'value':2},{'return':'$me'}]}},"
                            "'coroutines':{'__anext__':{'params':['me'],'do':[@pause,{'if':{'not':{'attribute':'left','of':'$me'}},'then':[{'raise':'StopAsyncIteration'}]},"
                            "{'update':{'attribute':'left','of':'$me'},'operator':'-','value':1}]}}}"},
    {"classes", "'Deferred'", "'Deferred':{'functions':{'__await__':{'params':['me'],'do':[{'return':{'method':'__await__','of':{'call':'nap','args':[@seconds,@seconds]}}}]}}}"},
    {"functions", "'react'", "'react':{'params':['given'],'do':@reaction}"},
    {"functions", "'respond'", "'respond':{'params':['given'],'do':@reaction}"},
    {"coroutines", "'listen'", "'listen':[{'with':'$condition','do':[{'wait_on':'$condition'},@log]}]"},
    {"coroutines", "'nap'", "'nap':{'params':['work','tidy'],'do':[{'try':[{'sleep':'$work'},{'return':'$work'}],'finally':[{'if':'$tidy','then':[{'sleep':'$tidy'}]}]}]}"},
    {"coroutines", "'fail'", "'fail':{'params':['work'],'do':[{'try':[{'sleep':'$work'}],'finally':[{'raise':@raised}]}]}"},
    {"coroutines", "'stubborn'", "'stubborn':{'params':['tidy'],'do':[{'try':[{'sleep':0.05}],'except':[{'type':'CancelledError','do':[{'sleep':'$tidy'}]}]},{'return':42}]}"},
    {"coroutines", "'instant'", "'instant':[{'return':1}]"},
    {"exceptions", "'Fault'", "'Fault':'ValueError'"},
    {"exceptions", "'Abort'", "'Abort':'BaseException'"},
    {"exceptions", "'Recalled'", "'Recalled':'CancelledError'"},
    {"globals", "lock'", "'lock':{'new':'Lock'}"},
    {"globals", "$condition'", "'condition':@new_condition"},
    {"globals", "event'", "'event':{'new':'Event'}"},
    {"globals", "$flag'", "'flag':{'new':'ThreadSafeFlag'}"},
    {"globals", "other_flag'", "'other_flag':{'new':'ThreadSafeFlag'}"},
    {"globals", "permits'", "'permits':@new_permits"},
    {"globals", "future'", "'future':{'new':'Future'}"},
    {"globals", "queue'", "'queue':@new_queue"},
    {"globals", "barrier'", "'barrier':{'new':'Barrier','size':@parties}"},
    {"globals", "scope'", "'scope':null"},
    {"globals", "group'", "'group':null"},
    {"globals", "handle'", "'handle':null"},
    {"globals", "streams'", "'streams':[]"},
    {"globals", "$ts'", "'ts':[]"},
    {"globals", "$n'", "'n':0"},
    {"globals", "$top'", "'top':'$self'"},
    {"globals", "t1'", "'t1':'$self'"},
    {"globals", "t2'", "'t2':'$self'"},
    {"globals", "t3'", "'t3':'$self'"},
    {0},
};
