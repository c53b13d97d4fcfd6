/* The one writer of JSON. Values go to the file as they come.
 *
 * Each call takes the value's key, which is NULL inside an array and for the outermost value. With no
 * writer a call does nothing, so a view need not ask whether JSON is wanted. */
#ifndef TARRY_VIEWS_OUTPUT_JSON_H
#define TARRY_VIEWS_OUTPUT_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Of the keys and their meanings; docs/json.md says when it rises. */
enum { JSON_VERSION = 1 };

enum json_style {
    JSON_LINES,   /* a line for each outermost member, and for each row of a table */
    JSON_COMPACT, /* no blanks */
    JSON_IN_PAGE, /* compact, to six digits, and with no '<' that could end its HTML element */
};

struct json {
    FILE *file;
    enum json_style style;
    int depth;
    bool has_sibling; /* the next value follows another */
    bool has_rows;    /* the open table has lines of its own */
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_null(struct json *json, const char *key);
void json_flag(struct json *json, const char *key, bool value);
void json_text(struct json *json, const char *key, const char *text); /* any bytes; NULL gives null */
void json_number(struct json *json, const char *key, double value);   /* NaN and infinities give null */
void json_count(struct json *json, const char *key, uint64_t value);  /* exact beyond 2^53 */
void json_seconds(struct json *json, const char *key, double microseconds);
/* A value that is JSON already. */
void json_literal(struct json *json, const char *key, const char *literal);

void json_numbers(struct json *json, const char *key, const double *values, size_t count);
/* sizeof does not evaluate its copy of the arguments. */
#define JSON_NUMBERS(json, key, ...) \
    json_numbers(json, key, (double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double))

/* One string by itself, for those who prepare it once and write it many times. */
void json_write_text(FILE *file, const char *text);

#endif
