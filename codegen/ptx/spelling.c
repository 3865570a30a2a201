/* The table of PTX spellings. */
#include "codegen/ptx/spelling.h"

/* clang-format off */
const Spelling ptx_spellings[OPCODE_COUNT] = {
    [OP_ADD] = {"add", 'i'}, [OP_POINTER_ADD] = {"add", 'i'}, [OP_SUB] = {"sub", 'i'}, [OP_MUL] = {"mul.lo", 'i'},
    [OP_MUL_HIGH_S] = {"mul.hi", 's'}, [OP_MUL_HIGH_U] = {"mul.hi", 'u'},
    [OP_MUL_WIDE_S] = {"mul.wide", 's'}, [OP_MUL_WIDE_U] = {"mul.wide", 'u'},
    [OP_DIV_S] = {"div", 's'}, [OP_DIV_U] = {"div", 'u'}, [OP_REM_S] = {"rem", 's'}, [OP_REM_U] = {"rem", 'u'},
    [OP_MIN_S] = {"min", 's'}, [OP_MIN_U] = {"min", 'u'}, [OP_MAX_S] = {"max", 's'}, [OP_MAX_U] = {"max", 'u'},
    [OP_ABS] = {"abs", 's'}, [OP_DOT4_S] = {"dp4a", 's'}, [OP_DOT4_U] = {"dp4a", 'u'},

    [OP_AND] = {"and", 'b'}, [OP_OR] = {"or", 'b'}, [OP_XOR] = {"xor", 'b'},
    [OP_SHL] = {"shl", 'b'}, [OP_SHR_S] = {"shr", 's'}, [OP_SHR_U] = {"shr", 'u'},
    [OP_FUNNEL_LEFT] = {"shf.l", 'b'}, [OP_FUNNEL_RIGHT] = {"shf.r", 'b'}, [OP_PERMUTE] = {"prmt", 'b'},
    [OP_POPCOUNT] = {"popc", 'b'}, [OP_LEADING_ZEROS] = {"clz", 'b'}, [OP_REVERSE_BITS] = {"brev", 'b'},

    [OP_EQ] = {"setp.eq", 'i'}, [OP_NE] = {"setp.ne", 'i'},
    [OP_LT_S] = {"setp.lt", 's'}, [OP_LE_S] = {"setp.le", 's'}, [OP_LT_U] = {"setp.lt", 'u'}, [OP_LE_U] = {"setp.le", 'u'},
    [OP_FEQ] = {"setp.eq", 'f'}, [OP_FNE] = {"setp.ne", 'f'}, [OP_FLT] = {"setp.lt", 'f'}, [OP_FLE] = {"setp.le", 'f'},
    [OP_FEQ_UNORDERED] = {"setp.equ", 'f'}, [OP_FNE_UNORDERED] = {"setp.neu", 'f'},
    [OP_FLT_UNORDERED] = {"setp.ltu", 'f'}, [OP_FLE_UNORDERED] = {"setp.leu", 'f'},
    [OP_FORDERED] = {"setp.num", 'f'}, [OP_FUNORDERED] = {"setp.nan", 'f'},

    [OP_FADD] = {"add", 'f'}, [OP_FSUB] = {"sub", 'f'}, [OP_FMUL] = {"mul", 'f'}, [OP_FMA] = {"fma", 'f'},
    [OP_FDIV] = {"div", 'f'}, [OP_FRECIPROCAL] = {"rcp", 'f'}, [OP_FSQRT] = {"sqrt", 'f'},
    [OP_FNEG] = {"neg", 'f'}, [OP_FABS] = {"abs", 'f'}, [OP_FMIN] = {"min", 'f'}, [OP_FMAX] = {"max", 'f'},
    [OP_FDIV_APPROX] = {"div.approx", 'f'}, [OP_FDIV_FULL] = {"div.full", 'f'},
    [OP_RECIPROCAL_APPROX] = {"rcp.approx", 'f'}, [OP_RSQRT_APPROX] = {"rsqrt.approx", 'f'},
    [OP_SQRT_APPROX] = {"sqrt.approx", 'f'}, [OP_EXP2_APPROX] = {"ex2.approx", 'f'}, [OP_LOG2_APPROX] = {"lg2.approx", 'f'},
    [OP_SIN_APPROX] = {"sin.approx", 'f'}, [OP_COS_APPROX] = {"cos.approx", 'f'}, [OP_TANH_APPROX] = {"tanh.approx", 'f'},

    [OP_HALF_ADD] = {"add", 'h'}, [OP_HALF_SUB] = {"sub", 'h'}, [OP_HALF_MUL] = {"mul", 'h'}, [OP_HALF_FMA] = {"fma", 'h'},
    [OP_HALF_MIN] = {"min", 'h'}, [OP_HALF_MAX] = {"max", 'h'},

    [OP_THREAD_X] = {"%tid.x", '%'}, [OP_THREAD_Y] = {"%tid.y", '%'}, [OP_THREAD_Z] = {"%tid.z", '%'},
    [OP_BLOCK_X] = {"%ctaid.x", '%'}, [OP_BLOCK_Y] = {"%ctaid.y", '%'}, [OP_BLOCK_Z] = {"%ctaid.z", '%'},
    [OP_BLOCK_SIZE_X] = {"%ntid.x", '%'}, [OP_BLOCK_SIZE_Y] = {"%ntid.y", '%'}, [OP_BLOCK_SIZE_Z] = {"%ntid.z", '%'},
    [OP_GRID_SIZE_X] = {"%nctaid.x", '%'}, [OP_GRID_SIZE_Y] = {"%nctaid.y", '%'}, [OP_GRID_SIZE_Z] = {"%nctaid.z", '%'},
    [OP_LANE] = {"%laneid", '%'}, [OP_LANE_MASK_EQ] = {"%lanemask_eq", '%'},
    [OP_LANE_MASK_LT] = {"%lanemask_lt", '%'}, [OP_LANE_MASK_LE] = {"%lanemask_le", '%'},
    [OP_LANE_MASK_GT] = {"%lanemask_gt", '%'}, [OP_LANE_MASK_GE] = {"%lanemask_ge", '%'},
    [OP_DYNAMIC_SHARED_SIZE] = {"%dynamic_smem_size", '%'}, [OP_SM_COUNT] = {"%nsmid", '%'}, [OP_SM] = {"%smid", '%'},
    [OP_WARP] = {"%warpid", '%'}, [OP_CLOCK] = {"%clock", '%'}, [OP_GLOBAL_TIMER] = {"%globaltimer", '%'},

    [OP_LOAD] = {"ld", 'n'}, [OP_STORE] = {"st", 'n'},
    [OP_ATOMIC_ADD] = {"atom.add", 'u'}, [OP_ATOMIC_FADD] = {"atom.add", 'f'}, [OP_ATOMIC_HALF_ADD] = {"atom.add.noftz", 'h'},
    [OP_ATOMIC_MIN_S] = {"atom.min", 's'}, [OP_ATOMIC_MIN_U] = {"atom.min", 'u'},
    [OP_ATOMIC_MAX_S] = {"atom.max", 's'}, [OP_ATOMIC_MAX_U] = {"atom.max", 'u'},
    [OP_ATOMIC_AND] = {"atom.and", 'b'}, [OP_ATOMIC_OR] = {"atom.or", 'b'}, [OP_ATOMIC_XOR] = {"atom.xor", 'b'},
    [OP_ATOMIC_INCREMENT] = {"atom.inc", 'u'}, [OP_ATOMIC_DECREMENT] = {"atom.dec", 'u'},
    [OP_ATOMIC_EXCHANGE] = {"atom.exch", 'b'}, [OP_ATOMIC_COMPARE_EXCHANGE] = {"atom.cas", 'b'},

    [OP_WARP_SYNC] = {"bar.warp.sync", '-'}, [OP_ACTIVE_MASK] = {"activemask", 'b'},
    [OP_SHUFFLE_INDEX] = {"shfl.sync.idx", 'b'}, [OP_SHUFFLE_UP] = {"shfl.sync.up", 'b'},
    [OP_SHUFFLE_DOWN] = {"shfl.sync.down", 'b'}, [OP_SHUFFLE_XOR] = {"shfl.sync.bfly", 'b'},
    [OP_VOTE_ALL] = {"vote.sync.all", 'b'}, [OP_VOTE_ANY] = {"vote.sync.any", 'b'},
    [OP_VOTE_UNIFORM] = {"vote.sync.uni", 'b'}, [OP_BALLOT] = {"vote.sync.ballot", 'b'},
    [OP_MATCH_ANY] = {"match.any.sync", 'b'}, [OP_MATCH_ALL] = {"match.all.sync", 'b'},
    [OP_REDUCE_ADD] = {"redux.sync.add", 'i'},
    [OP_REDUCE_MIN_S] = {"redux.sync.min", 's'}, [OP_REDUCE_MIN_U] = {"redux.sync.min", 'u'},
    [OP_REDUCE_MAX_S] = {"redux.sync.max", 's'}, [OP_REDUCE_MAX_U] = {"redux.sync.max", 'u'},
    [OP_REDUCE_AND] = {"redux.sync.and", 'b'}, [OP_REDUCE_OR] = {"redux.sync.or", 'b'}, [OP_REDUCE_XOR] = {"redux.sync.xor", 'b'},
    [OP_SLEEP] = {"nanosleep", 'u'}, [OP_EXIT] = {"exit", '-'}, [OP_TRAP] = {"trap", '-'},
};
/* clang-format on */

/* Where the sign does not matter, or only one sign has a row, a neighbouring integer letter will do. */
static bool kind_admits(Opcode opcode, char letter) {
    char kind = ptx_spellings[opcode].kind;
    bool is_integer = letter == 's' || letter == 'u' || letter == 'b';
    if (kind == KIND_INTEGER || opcode == OP_ATOMIC_ADD) return is_integer;
    if (kind == 'b') return is_integer || letter == 'p';
    return kind == letter || (kind == 'u' && letter == 'b');
}

Opcode ptx_find_spelling(const char *text, char type_letter) {
    for (Opcode opcode = 0; opcode < OPCODE_COUNT; opcode++) {
        const char *spelled = ptx_spellings[opcode].text;
        if (spelled[0] == text[0] && strcmp(spelled, text) == 0 && kind_admits(opcode, type_letter)) return opcode;
    }
    return OPCODE_COUNT;
}
