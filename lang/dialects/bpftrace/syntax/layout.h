/* Lays a script out anew, for --fmt. format.c does its top level, and layout.c the blocks. */
#pragma once

#include "lang/dialects/bpftrace/syntax/parser.h"

enum { BT_INDENT = 2 };

struct bt_layout {
	struct bt_parser *parser;
	struct bt_buffer text;
	size_t line_start; /* in `text` */
	size_t indent;
	struct loc copied; /* the comments before this place have been written */
	bool is_trial;	   /* only measuring whether something fits on the line */
};

void bt_write(struct bt_layout *l, const char *text);
void bt_write_source(struct bt_layout *l, struct loc at);
/* Starts a line for the text at `next`, after the comments and empty lines that precede it. */
void bt_start_line(struct bt_layout *l, struct loc next);
void bt_write_node(struct bt_layout *l, const struct bt_node *node);
/* Writes a block over several lines. Without `has_value`, its last statement gets a `;` too. */
void bt_write_block(struct bt_layout *l, const struct bt_node *block, bool has_value);
