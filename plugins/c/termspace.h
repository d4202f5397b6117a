/* A termspace client for provers written in C, in one file. docs/protocol.md has the protocol.
 *
 * Describe symbols, terms and clauses in the order in which they arise; each kind is numbered from
 * 0. Then ts_begin or ts_score sends them and fills `scores`, one for each new clause. After any
 * failure `error` tells why, the socket is closed, and all later requests fail at once.
 *
 * Memory comes from mmap and never from malloc. Some provers order things by address, and their
 * search must not change merely because a client is present.
 *
 * Define _GNU_SOURCE before the first #include. Linux, little-endian. */
#ifndef TERMSPACE_H
#define TERMSPACE_H

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

/* How long the daemon may take over one request before it counts as stalled. */
#define TS_PATIENCE_SECONDS 5
/* Marks a term number as a variable's. */
#define TS_VARIABLE 0x80000000u
/* No term (the right side of an atom), or no parent. */
#define TS_NONE 0xffffffffu

typedef enum { TS_INPUT, TS_BINARY, TS_UNARY, TS_SIMPLIFIED, TS_OTHER } TsRule;

typedef struct {
    bool goal;
    TsRule rule;
    uint32_t depth, size, simplifications, parents[2];
} TsFacts;

/* A growing array. New room is zeroed. */
typedef struct {
    unsigned char *bytes;
    size_t length, capacity;
} TsBuffer;

/* Start with all fields zero. */
typedef struct {
    int socket;
    char error[200];
    /* How many of each have been described so far. */
    uint32_t symbol_count, term_count, clause_count;
    /* The daemon's advice: its share of the picks, and the worst score that it approves. */
    float share, cutoff;
    /* Floats: the scores of the last batch. */
    TsBuffer scores;
    uint32_t sent_symbols, sent_clauses;
    TsBuffer symbols, terms, clauses, frame;
} TsClient;

static inline void ts_reserve(TsBuffer *buffer, size_t size) {
    if (size <= buffer->capacity)
        return;
    size_t capacity = (2 * size + 0xffff) & ~(size_t)0xffff;
    void *bytes = buffer->bytes ? mremap(buffer->bytes, buffer->capacity, capacity, MREMAP_MAYMOVE)
                                : mmap(NULL, capacity, PROT_READ | PROT_WRITE,
                                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (bytes == MAP_FAILED) {
        fputs("termspace: out of memory\n", stderr);
        _exit(2);
    }
    buffer->bytes = bytes;
    buffer->capacity = capacity;
}

/* A pointer to element `index` of a buffer of `type`, valid until the buffer next grows. */
#define TS_AT(buffer, type, index)                                                                 \
    (ts_reserve(&(buffer), ((size_t)(index) + 1) * sizeof(type)),                                  \
     (type *)(void *)(buffer).bytes + (index))

static inline void ts_put(TsBuffer *buffer, const void *bytes, size_t size) {
    ts_reserve(buffer, buffer->length + size + 1);
    if (size)
        memcpy(buffer->bytes + buffer->length, bytes, size);
    buffer->length += size;
}

#define TS_PUT_TEXT(buffer, text) ts_put(buffer, text, sizeof(text) - 1)

static inline void ts_put_word(TsBuffer *buffer, uint32_t word) { ts_put(buffer, &word, 4); }

/* A MessagePack tag with its 32-bit big-endian number. */
static inline void ts_put_tagged(TsBuffer *buffer, unsigned char tag, size_t number) {
    ts_put(buffer, &tag, 1);
    ts_put_word(buffer, __builtin_bswap32((uint32_t)number));
}

static inline uint32_t ts_big_endian(const unsigned char *bytes) {
    uint32_t word;
    memcpy(&word, bytes, 4);
    return __builtin_bswap32(word);
}

static inline float ts_float(const unsigned char *tagged) {
    uint32_t word = ts_big_endian(tagged + 1);
    float number;
    memcpy(&number, &word, 4);
    return number;
}

static inline uint32_t ts_symbol(TsClient *client, const char *name, uint32_t arity) {
    TS_PUT_TEXT(&client->symbols, "\x92");
    ts_put_tagged(&client->symbols, 0xdb, strlen(name));
    ts_put(&client->symbols, name, strlen(name));
    ts_put_tagged(&client->symbols, 0xce, arity);
    return client->symbol_count++;
}

/* Follow with one ts_argument for each argument. */
static inline uint32_t ts_term(TsClient *client, uint32_t symbol) {
    ts_put_word(&client->terms, symbol);
    return client->term_count++;
}

static inline void ts_argument(TsClient *client, uint32_t term) {
    ts_put_word(&client->terms, term);
}

/* Follow with one ts_literal for each literal. */
static inline uint32_t ts_clause(TsClient *client, uint32_t literals, const TsFacts *facts) {
    const uint32_t words[] = {literals,
                              facts->goal | (facts->rule + 1) << 1,
                              facts->depth,
                              facts->size,
                              facts->simplifications,
                              facts->parents[0],
                              facts->parents[1]};
    ts_put(&client->clauses, words, sizeof words);
    return client->clause_count++;
}

static inline void ts_literal(TsClient *client, bool positive, uint32_t left, uint32_t right) {
    const uint32_t words[] = {positive, left, right};
    ts_put(&client->clauses, words, sizeof words);
}

static inline bool ts_fail(TsClient *client, const char *reason, size_t length) {
    snprintf(client->error, sizeof client->error, "%.*s", (int)length, reason);
    close(client->socket);
    return false;
}

static inline bool ts_fail_because(TsClient *client, int code) {
    const char *reason = code == EAGAIN ? "the daemon does not answer" : strerror(code);
    return ts_fail(client, reason, strlen(reason));
}

/* Leaves room for the length of the frame. */
static inline TsBuffer *ts_start(TsClient *client) {
    client->frame.length = 0;
    ts_put_word(&client->frame, 0);
    return &client->frame;
}

/* Sends the frame and reads the reply over it. Returns what follows `expected` there, which is at
 * least `rest` bytes, or NULL. */
static inline const unsigned char *ts_exchange(TsClient *client, const char *expected,
                                               size_t rest) {
    TsBuffer *frame = &client->frame;
    if (client->error[0])
        return NULL;
    *(uint32_t *)frame->bytes = __builtin_bswap32((uint32_t)frame->length - 4);
    for (size_t done = 0; done < frame->length;) {
        ssize_t sent =
            send(client->socket, frame->bytes + done, frame->length - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return ts_fail_because(client, errno), NULL;
        done += sent < 0 ? 0 : (size_t)sent;
    }
    frame->length = 0;
    while (frame->length < 4 || frame->length - 4 < ts_big_endian(frame->bytes)) {
        ts_reserve(frame, frame->length + 4096);
        ssize_t got =
            recv(client->socket, frame->bytes + frame->length, frame->capacity - frame->length, 0);
        if (got == 0 || (got < 0 && errno != EINTR))
            return ts_fail_because(client, got ? errno : ECONNRESET), NULL;
        frame->length += got < 0 ? 0 : (size_t)got;
        if (frame->length > rest + 0x10000)
            return ts_fail_because(client, EPROTO), NULL;
    }
    const unsigned char *reply = frame->bytes + 4;
    size_t length = frame->length - 4, known = strlen(expected);
    if (length >= known + rest && !memcmp(reply, expected, known))
        return reply + known;
    if (length < 10 || memcmp(reply,
                              "\x81\xa5"
                              "error",
                              7))
        return ts_fail_because(client, EPROTO), NULL;
    size_t header = reply[7] == 0xda ? 10 : reply[7] == 0xd9 ? 9 : 8;
    return ts_fail(client, (const char *)reply + header, length - header), NULL;
}

/* A path that starts with @ is in Linux's abstract namespace. */
static inline bool ts_connect(TsClient *client, const char *path) {
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct timeval patience = {.tv_sec = TS_PATIENCE_SECONDS};
    client->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (strlen(path) >= sizeof address.sun_path)
        return ts_fail_because(client, ENAMETOOLONG);
    strcpy(address.sun_path, path);
    if (path[0] == '@')
        address.sun_path[0] = 0;
    if (setsockopt(client->socket, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) ||
        setsockopt(client->socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) ||
        connect(client->socket, (struct sockaddr *)&address,
                offsetof(struct sockaddr_un, sun_path) + strlen(path)))
        return ts_fail_because(client, errno);
    TS_PUT_TEXT(ts_start(client), "\x81\xa5hello\x81\xa7version\x01");
    return ts_exchange(client, "\x81\xa5hello", 0);
}

static inline void ts_put_bytes(TsBuffer *frame, TsBuffer *bytes) {
    ts_put_tagged(frame, 0xc6, bytes->length);
    ts_put(frame, bytes->bytes, bytes->length);
    bytes->length = 0;
}

/* Finishes a request with the new clauses. Its reply has `before` bytes ahead of the scores. */
static inline const unsigned char *ts_batch(TsClient *client, const char *expected, size_t before) {
    size_t count = client->clause_count - client->sent_clauses;
    TS_PUT_TEXT(&client->frame, "\x81\xa7"
                                "compact\x93");
    ts_put_tagged(&client->frame, 0xdd, client->symbol_count - client->sent_symbols);
    ts_put(&client->frame, client->symbols.bytes, client->symbols.length);
    client->symbols.length = 0;
    ts_put_bytes(&client->frame, &client->terms);
    ts_put_bytes(&client->frame, &client->clauses);
    client->sent_symbols = client->symbol_count;
    client->sent_clauses = client->clause_count;
    before += count < 16 ? 1 : count < 0x10000 ? 3 : 5;
    const unsigned char *reply = ts_exchange(client, expected, before + 5 * count);
    for (size_t i = 0; reply && i < count; i++)
        *TS_AT(client->scores, float, i) = ts_float(reply + before + 5 * i);
    return reply;
}

/* Begins a search whose initial clauses are those described so far. */
static inline bool ts_begin(TsClient *client) {
    TS_PUT_TEXT(ts_start(client), "\x81\xa5"
                                  "begin\x81\xa7"
                                  "clauses");
    /* After "share": a float, "cutoff", a float, "scores". */
    const unsigned char *reply = ts_batch(client,
                                          "\x81\xa5"
                                          "begun\x83\xa5share",
                                          5 + 7 + 5 + 7);
    if (reply) {
        client->share = ts_float(reply);
        client->cutoff = ts_float(reply + 5 + 7);
    }
    return reply;
}

static inline bool ts_score(TsClient *client) {
    TS_PUT_TEXT(ts_start(client), "\x81\xa5score");
    return ts_batch(client, "\x81\xa6scores", 0);
}

static inline void ts_put_numbers(TsBuffer *frame, const TsBuffer *numbers) {
    ts_put_tagged(frame, 0xdd, numbers->length / 4);
    for (size_t i = 0; i < numbers->length / 4; i++)
        ts_put_tagged(frame, 0xce, ((const uint32_t *)numbers->bytes)[i]);
}

/* Reports the clauses that were selected, and those in the proof: buffers of ts_put_word. */
static inline bool ts_proof(TsClient *client, const TsBuffer *selected, const TsBuffer *used) {
    TS_PUT_TEXT(ts_start(client), "\x81\xa5proof\x92");
    ts_put_numbers(&client->frame, selected);
    ts_put_numbers(&client->frame, used);
    return ts_exchange(client, "\x81\xa6stored", 1);
}

#endif
