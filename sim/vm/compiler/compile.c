#include "vm/compiler/compiler.h"
#include "vm/core/frame.h"

enum {
    USUAL_LENGTH = 128
};

void emit(Compiler *compiler, Instruction instruction, int effect) {
    Place place = {compiler->site,
                   compiler->scope ? compiler->scope->region : 0,
                   compiler->function,
                   compiler->expression,
                   UNBOUND,
                   false};
    Code *code = compiler->code;
    if (compiler->length == compiler->capacity) {
        compiler->capacity = MAX(2 * compiler->capacity, USUAL_LENGTH);
        code->instructions = g_renew(Instruction, code->instructions, compiler->capacity);
        code->places = g_renew(Place, code->places, compiler->capacity);
    }
    instruction.pc = compiler->length++;
    instruction.height = compiler->height;
    compiler->height += (uint32_t)effect;
    instruction.top = instruction.target = compiler->height - 1;
    code->instructions[instruction.pc] = instruction;
    code->places[instruction.pc] = place;
    Routine *routine = &compiler->code->routines[compiler->function];
    routine->slot_count = MAX(routine->slot_count, compiler->height);
}

void emit_constant(Compiler *compiler, Value constant) {
    emit(compiler, (Instruction){.opcode = OP_CONSTANT, .constant = constant}, 1);
}

void emit_pop(Compiler *compiler) {
    emit(compiler, (Instruction){.opcode = OP_POP}, -1);
}

void emit_copy(Compiler *compiler, uint16_t below_top) {
    emit(compiler, (Instruction){.opcode = OP_COPY, .count = below_top}, 1);
}

void emit_drop_under(Compiler *compiler, uint32_t count) {
    emit(compiler, (Instruction){.opcode = OP_DROP_UNDER, .count = (uint16_t)count}, -(int)count);
}

static void emit_call(Compiler *compiler, Opcode opcode, Native *native, uint32_t count,
                      uint8_t kept) {
    Instruction call = {
        .opcode = (uint8_t)opcode, .kept = kept, .count = (uint16_t)count, .native = native};
    emit(compiler, call, kept + 1 - (int)count);
}

void emit_native(Compiler *compiler, Native *native, uint32_t count, uint8_t kept) {
    emit_call(compiler, OP_NATIVE, native, count, kept);
}

void emit_await(Compiler *compiler, Native *native, uint32_t count, uint8_t kept) {
    emit_call(compiler, OP_AWAIT, native, count, kept);
}

void emit_filter(Compiler *compiler) {
    if (compiler->filter)
        emit_native(compiler, compiler->filter, 1, 0);
}

uint32_t emit_jump(Compiler *compiler, Opcode opcode, uint32_t chain) {
    int effect = opcode == OP_NEXT ? 1 : opcode == OP_JUMP_UNLESS ? -1 : 0;
    emit(compiler, (Instruction){.opcode = (uint8_t)opcode, .index = chain}, effect);
    return next_pc(compiler);
}

void land(Compiler *compiler, uint32_t chain, uint32_t height) {
    while (chain) {
        Instruction *jump = &compiler->code->instructions[chain - 1];
        chain = jump->index;
        jump->index = next_pc(compiler);
    }
    compiler->height = height;
}

void scope_open(Compiler *compiler, Scope *scope, RegionKind kind, const Node *node) {
    Region region = {.kind = kind,
                     .parent = compiler->scope ? compiler->scope->region : 0,
                     .height = compiler->height,
                     .site = node->site,
                     .node = node};
    *scope = (Scope){.outer = compiler->scope, .region = compiler->regions->len, .node = node};
    g_array_append_val(compiler->regions, region);
    if (kind > REGION_FOR &&
        compiler->code->routines[compiler->function].kind == FUNCTION_GENERATOR)
        compiler->code->has_generators_to_close = true;
    compiler->scope = scope;
}

void scope_close(Compiler *compiler) {
    compiler->scope = compiler->scope->outer;
}

void scope_catch_here(Compiler *compiler, const Scope *scope) {
    Region *region = scope_region(compiler, scope);
    region->catch = next_pc(compiler);
    compiler->height = region->height + 1;
    Routine *routine = &compiler->code->routines[compiler->function];
    routine->slot_count = MAX(routine->slot_count, compiler->height);
}

static void compile_function(Compiler *compiler, FunctionId id) {
    const Function *function = &compiler->program->functions[id];
    Routine *routine = &compiler->code->routines[id];
    routine->entry = next_pc(compiler);
    routine->kind = function->kind;
    routine->frame_header =
        (Object){.type = TYPE_FRAME, .flags = function->is_model ? FRAME_MODEL : 0};
    routine->local_count = routine->slot_count = compiler->height = function->local_count;
    compiler->code->routines[function->parent].is_seen_by_closures = true;
    compiler->code->has_generators_to_close |= function->kind == FUNCTION_ASYNC_GENERATOR;
    compiler->function = id;
    compiler->site = function->site;

    compile_block(compiler, function->body);
    emit_constant(compiler, NONE);
    emit(compiler, (Instruction){.opcode = OP_RETURN}, -1);
    routine->length = next_pc(compiler) - routine->entry;
}

static Code *compile_program(const Program *program, const Runtime *runtime, RuntimeId runtime_id,
                             Native *filter) {
    Code *code = g_new(Code, 1);
    *code = (Code){.program = program,
                   .runtime = runtime,
                   .runtime_id = runtime_id,
                   .routines = g_new0(Routine, program->function_count)};
    Compiler compiler = {
        .program = program,
        .code = code,
        .filter = filter,
        .regions = g_array_sized_new(false, true, sizeof(Region), USUAL_LENGTH / 4),
    };
    code->reads_contexts = program_mentions(program, "__context__");
    code->reads_causes = code->reads_contexts || program_mentions(program, "__cause__");
    code->effects = g_array_new(false, false, sizeof(Effect));
    g_array_set_size(compiler.regions, 1);
    effects_survey(&compiler);
    for (FunctionId id = 1; id < program->function_count; id++)
        compile_function(&compiler, id);
    g_clear_pointer(&compiler.coroutine_names, g_hash_table_unref);
    summarise_functions(code);
    link_instructions(code, compiler.length);
    g_free(compiler.uses);
    g_free(compiler.unbalanced_stores);
    code->regions = (void *)g_array_free(compiler.regions, false);
    return code;
}

Code *code_compile(const Program *program, const Runtime *runtime, RuntimeId runtime_id) {
    return compile_program(program, runtime, runtime_id, NULL);
}

Code *code_compile_filtered(const Code *plain, Native *filter) {
    Code *code = compile_program(plain->program, plain->runtime, plain->runtime_id, filter);
    code->uses = plain->uses;
    return code;
}

void code_free(Code *code) {
    if (!code)
        return;
    g_free(code->instructions);
    g_free(code->places);
    g_free(code->regions);
    g_free(code->routines);
    g_array_unref(code->effects);
    g_free(code);
}
