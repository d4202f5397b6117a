/* The smallest whole client: it refutes ~p(c) by p(X), and prints the score of the empty clause.
 *
 *     cc example.c -o example && ./example /tmp/termspace.sock */
#define _GNU_SOURCE
#include "termspace.h"

static TsClient client;

static uint32_t apply(uint32_t symbol, uint32_t argument) {
    uint32_t term = ts_term(&client, symbol);
    ts_argument(&client, argument);
    return term;
}

static int fail(void) {
    fprintf(stderr, "termspace: %s\n", client.error);
    return 1;
}

int main(int count, char **arguments) {
    if (count != 2)
        return 2;
    uint32_t p = ts_symbol(&client, "p", 1), c = ts_term(&client, ts_symbol(&client, "c", 0));

    TsFacts facts = {.goal = true, .rule = TS_INPUT, .parents = {TS_NONE, TS_NONE}};
    uint32_t goal = ts_clause(&client, 1, &facts);
    ts_literal(&client, false, apply(p, c), TS_NONE);
    facts.goal = false;
    uint32_t axiom = ts_clause(&client, 1, &facts);
    ts_literal(&client, true, apply(p, TS_VARIABLE | 0), TS_NONE);
    if (!ts_connect(&client, arguments[1]) || !ts_begin(&client))
        return fail();

    facts =
        (TsFacts){.goal = true, .rule = TS_BINARY, .depth = 1, .size = 1, .parents = {goal, axiom}};
    uint32_t empty = ts_clause(&client, 0, &facts);
    if (!ts_score(&client))
        return fail();
    printf("empty\t%.9g\n", *TS_AT(client.scores, float, 0));

    TsBuffer selected = {0}, used = {0};
    ts_put_word(&selected, goal);
    ts_put_word(&selected, axiom);
    ts_put_word(&used, empty);
    return ts_proof(&client, &selected, &used) ? 0 : fail();
}
