/* Attaches E to the termspace daemon at $TERMSPACE_SOCKET. Without that variable E is unchanged.
 *
 * The linker inserts the __wrap_ functions (see Makefile), so E's sources stay as they are.
 * Every clause that E evaluates is described to the daemon, and the new ones are scored in one
 * batch before the next given clause is chosen. They join a queue of our own, which takes the
 * daemon's share of the picks; E's heuristic takes the rest.
 *
 * Guidance only orders the search. A clause that scores worse than the daemon's cutoff stays out of
 * E's queues, which saves evaluating it, but stays among the unprocessed clauses, and the oldest of
 * those gets a fixed share of the picks. */
#define _GNU_SOURCE
#include "termspace.h"

#include <cco_proofproc.h>
#include <math.h>
#include <sys/prctl.h>

/* One pick in this many goes to the oldest clause, if any clause is kept out of E's queues. */
#define OLDEST_EVERY 32

typedef struct {
    /* NULL once it has left the unprocessed clauses. */
    Clause_p clause;
    bool selected;
} Entry;

static struct {
    TsClient client;
    /* NULL unless attached. */
    ProofState_p state;
    ProofControl_p control;
    Clause_p (*own_select)(HCB_p, ClauseSet_p);
    /* The daemon's number, plus 1, for E's symbols, shared terms and clauses. */
    TsBuffer symbols, terms, clauses;
    /* By the daemon's number. */
    TsBuffer entries;
    /* A binary heap of keys: the score above the clause's number. */
    TsBuffer heap;
    size_t queued;
    uint32_t scored;
    unsigned long picks;
    float credit;
    /* Shared with the processes of a schedule, so that only the first of them complains. */
    volatile bool *given_up;
} ts;

void __real_ProofStateInit(ProofState_p, ProofControl_p);
void __real_HCBClauseEvaluate(HCB_p, Clause_p);
void __real_ClauseFree(Clause_p);
Derivation_p __real_DerivationCompute(PStack_p, Sig_p);
pid_t __real_fork(void);

static Entry *entry(uint32_t number) { return TS_AT(ts.entries, Entry, number); }

/* TS_NONE for a clause that the daemon has not seen. */
static uint32_t number_of(Clause_p clause) {
    return *TS_AT(ts.clauses, uint32_t, clause->perm_ident) - 1;
}

static bool withholding(void) { return ts.client.cutoff < INFINITY; }

/* Describes each shared term once. It recurses no deeper than E itself does. */
static uint32_t describe_term(Term_p term) {
    if (term->f_code < 0)
        return TS_VARIABLE | (uint32_t)(-term->f_code - 1) / 2;
    uint32_t known = *TS_AT(ts.terms, uint32_t, term->entry_no);
    if (known)
        return known - 1;
    for (int i = 0; i < term->arity; i++)
        describe_term(term->args[i]);
    uint32_t *symbol = TS_AT(ts.symbols, uint32_t, term->f_code);
    if (!*symbol)
        *symbol =
            1 + ts_symbol(&ts.client, SigFindName(ts.state->signature, term->f_code), term->arity);
    uint32_t number = ts_term(&ts.client, *symbol - 1);
    for (int i = 0; i < term->arity; i++)
        ts_argument(&ts.client, describe_term(term->args[i]));
    *TS_AT(ts.terms, uint32_t, term->entry_no) = number + 1;
    return number;
}

/* Reads E's derivation stack: operations, each followed by its arguments. */
static void read_derivation(Clause_p clause, TsFacts *facts) {
    PStack_p steps = clause->derivation;
    for (PStackPointer i = 0; steps && i < PStackGetSP(steps);) {
        DerivationCode op = PStackElementInt(steps, i);
        if (i == 0) {
            facts->rule = op == DCCnfQuote        ? TS_SIMPLIFIED
                          : !DCOpIsGenerating(op) ? TS_OTHER
                          : DCOpHasCnfArg2(op)    ? TS_BINARY
                                                  : TS_UNARY;
            if (DCOpHasCnfArg1(op))
                facts->parents[0] = number_of(PStackElementP(steps, 1));
            if (DCOpHasCnfArg2(op))
                facts->parents[1] = number_of(PStackElementP(steps, 2));
        } else if (op != DCCnfEvalGC) {
            facts->simplifications++;
        }
        i += 1 + !!DCOpHasArg1(op) + !!DCOpHasArg2(op);
    }
}

static void describe_clause(Clause_p clause, bool initial) {
    TsFacts facts = {.goal = ClauseQueryTPTPType(clause) == CPTypeNegConjecture,
                     .parents = {TS_NONE, TS_NONE}};
    uint32_t earlier = number_of(clause);
    if (!initial) {
        facts.depth = clause->proof_depth;
        facts.size = MIN(clause->proof_size, INT32_MAX);
        read_derivation(clause, &facts);
    }
    if (earlier != TS_NONE) { /* Changed in place, and queued again. */
        entry(earlier)->clause = NULL;
        facts.rule = TS_SIMPLIFIED;
        facts.parents[0] = earlier;
        facts.parents[1] = TS_NONE;
    }
    uint32_t number = ts_clause(&ts.client, ClauseLiteralNumber(clause), &facts);
    for (Eqn_p literal = clause->literals; literal; literal = literal->next) {
        uint32_t left = describe_term(literal->lterm);
        uint32_t right =
            literal->rterm == literal->bank->true_term ? TS_NONE : describe_term(literal->rterm);
        ts_literal(&ts.client, EqnIsPositive(literal), left, right);
    }
    *TS_AT(ts.clauses, uint32_t, clause->perm_ident) = number + 1;
    entry(number)->clause = clause;
}

static void enqueue(float score, uint32_t number) {
    /* Floats order as these integers do. */
    uint32_t bits;
    memcpy(&bits, &score, 4);
    uint64_t key = (uint64_t)(bits >> 31 ? ~bits : bits | 1u << 31) << 32 | number;
    size_t at = ts.queued++;
    uint64_t *heap = TS_AT(ts.heap, uint64_t, at) - at;
    for (; at > 0 && heap[(at - 1) / 2] > key; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = key;
}

static uint32_t dequeue(void) {
    uint64_t *heap = (uint64_t *)ts.heap.bytes, best = heap[0], key = heap[--ts.queued];
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < ts.queued; at = child) {
        child += child + 1 < ts.queued && heap[child + 1] < heap[child];
        if (heap[child] >= key)
            break;
        heap[at] = heap[child];
    }
    heap[at] = key;
    return (uint32_t)best;
}

/* Lets an unprocessed clause into E's queues, keeping its place in the order of age. */
static void admit(Clause_p clause) {
    ClauseSet_p set = clause->set;
    if (clause->evaluations || !set)
        return;
    __real_HCBClauseEvaluate(ts.control->hcb, clause);
    for (int i = 0; i < clause->evaluations->eval_no; i++)
        EvalTreeInsert((void *)&PDArrayElementP(set->eval_indices, i), clause->evaluations, i);
}

static void give_up(void) {
    if (!*ts.given_up)
        fprintf(stderr, "termspace: %s: %s; E carries on alone\n", getenv("TERMSPACE_SOCKET"),
                ts.client.error);
    *ts.given_up = true;
    Clause_p anchor = ts.state->unprocessed->anchor;
    for (Clause_p clause = anchor->succ; clause != anchor; clause = clause->succ)
        admit(clause);
    ts.control->hcb->hcb_select = ts.own_select;
    ts.state = NULL;
}

static void take_scores(void) {
    for (const float *score = (void *)ts.client.scores.bytes; ts.scored < ts.client.clause_count;
         ts.scored++, score++) {
        Clause_p clause = entry(ts.scored)->clause;
        if (!clause)
            continue;
        /* E must see the empty clause, and those with only answer literals, at once. */
        enqueue(ClauseIsSemFalse(clause) ? -INFINITY : *score, ts.scored);
        if (*score <= ts.client.cutoff)
            admit(clause);
    }
}

/* The best clause of our queue, or else the oldest. Orphans are dropped, as E's queues drop them.
 */
static Clause_p pick(ClauseSet_p set, bool best) {
    while (!ClauseSetEmpty(set)) {
        Clause_p clause = best && ts.queued ? entry(dequeue())->clause : set->anchor->succ;
        if (clause && clause->set == set) {
            if (!ClauseIsOrphaned(clause))
                return clause;
            ClauseSetDeleteEntry(clause);
        }
    }
    return NULL;
}

static Clause_p select_clause(HCB_p hcb, ClauseSet_p set) {
    if (ts.scored < ts.client.clause_count) {
        if (!ts_score(&ts.client)) {
            give_up();
            return hcb->hcb_select(hcb, set);
        }
        take_scores();
    }
    Clause_p clause = NULL;
    /* Presaturation takes every clause anyway. */
    if (ts.control->heuristic_parms.selection_strategy == SelectNoGeneration) {
        clause = ts.own_select(hcb, set);
    } else if (withholding() && ++ts.picks % OLDEST_EVERY == 0) {
        clause = pick(set, false);
    } else if ((ts.credit += ts.client.share) >= 1) {
        ts.credit -= 1;
    } else {
        clause = ts.own_select(hcb, set);
    }
    if (!clause)
        clause = pick(set, true);
    if (clause && number_of(clause) != TS_NONE)
        *entry(number_of(clause)) = (Entry){.selected = true};
    return clause;
}

__attribute__((constructor)) static void prepare(void) {
    const char *path = getenv("TERMSPACE_SOCKET");
    void *shared = path && *path
                       ? mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0)
                       : MAP_FAILED;
    ts.given_up = shared == MAP_FAILED ? NULL : shared;
}

/* Runs after a schedule has forked, and after E has chosen its heuristic. */
void __wrap_ProofStateInit(ProofState_p state, ProofControl_p control) {
    __real_ProofStateInit(state, control);
    if (!ts.given_up || *ts.given_up || problemType == PROBLEM_HO)
        return;
    ts.state = state;
    ts.control = control;
    ts.own_select = control->hcb->hcb_select;
    control->hcb->hcb_select = select_clause;
    Clause_p anchor = state->unprocessed->anchor;
    for (Clause_p clause = anchor->succ; clause != anchor; clause = clause->succ)
        describe_clause(clause, true);
    if (ts_connect(&ts.client, getenv("TERMSPACE_SOCKET")) && ts_begin(&ts.client))
        take_scores();
    else
        give_up();
}

void __wrap_HCBClauseEvaluate(HCB_p hcb, Clause_p clause) {
    bool ours = ts.state && hcb == ts.control->hcb;
    if (ours)
        describe_clause(clause, false);
    /* E goes on to use the evaluation of any clause that is not newly generated. */
    if (!ours || !withholding() || clause->set != ts.state->eval_store)
        __real_HCBClauseEvaluate(hcb, clause);
}

/* A clause that is dropped on selection was no real choice, so it does not count as selected. */
void __wrap_ClauseFree(Clause_p clause) {
    if (ts.state && number_of(clause) != TS_NONE)
        *entry(number_of(clause)) = (Entry){0};
    __real_ClauseFree(clause);
}

/* Runs when E has a result. It must come first, because E then shortens the derivations. */
Derivation_p __wrap_DerivationCompute(PStack_p roots, Sig_p signature) {
    if (ts.state && !PStackEmpty(roots) && ClauseIsSemFalse(PStackElementP(roots, 0))) {
        TsBuffer selected = {0}, used = {0}, visited = {0};
        PStack_p pending = PStackAlloc(), formulas = PStackAlloc();
        PStackPushP(pending, PStackElementP(roots, 0));
        while (!PStackEmpty(pending)) {
            Clause_p clause = PStackPopP(pending);
            if (*TS_AT(visited, bool, clause->perm_ident))
                continue;
            *TS_AT(visited, bool, clause->perm_ident) = true;
            if (number_of(clause) < ts.scored)
                ts_put_word(&used, number_of(clause));
            DerivStackExtractParents(clause->derivation, signature, pending, formulas);
        }
        PStackFree(pending);
        PStackFree(formulas);
        for (uint32_t number = 0; number < ts.scored; number++)
            if (entry(number)->selected)
                ts_put_word(&selected, number);
        if (!ts_proof(&ts.client, &selected, &used))
            give_up();
    }
    return __real_DerivationCompute(roots, signature);
}

/* If E was started to die with its parent, so are the processes of its schedule. */
pid_t __wrap_fork(void) {
    int signal = 0;
    prctl(PR_GET_PDEATHSIG, &signal);
    pid_t parent = getpid(), child = __real_fork();
    if (child == 0 && signal && !prctl(PR_SET_PDEATHSIG, signal) && getppid() != parent)
        raise(signal);
    return child;
}
