#include "host/render/table.h"

Table *table_new(Arena *arena) {
    Table *table = ARENA_NEW(arena, Table);
    *table = (Table){.arena = arena, .key_columns = 1};
    return table;
}

void table_add_column(Table *table, const char *heading, ColumnKind kind) {
    TableColumn *column = ARENA_NEW(table->arena, TableColumn);
    *column = (TableColumn){heading, kind};
    LIST_ADD(table->arena, table->columns, column);
}

Cell *table_add_row(Table *table, const char *id, const char *probe) {
    TableRow *row = LIST_ADD(table->arena, table->rows, ARENA_NEW(table->arena, TableRow));
    *row = (TableRow){id, probe, ARENA_ARRAY(table->arena, Cell, table->columns.count)};
    return row->cells;
}

static const Table *piece_of(const Table *table, size_t first_row, size_t rows, size_t first_column,
                             size_t columns) {
    Table *piece = table_new(table->arena);
    piece->annotated = table->annotated;
    size_t keys = piece->key_columns = table->key_columns;
    for (size_t c = 0; c < table->columns.count; c++)
        if (c < keys || (c >= first_column && c - first_column < columns))
            LIST_ADD(table->arena, piece->columns, table->columns.items[c]);
    for (size_t r = first_row; r < table->rows.count && r - first_row < rows; r++) {
        const TableRow *row = table->rows.items[r];
        Cell *cells = table_add_row(piece, row->id, row->probe);
        for (size_t c = 0; c < piece->columns.count; c++)
            cells[c] = row->cells[c < keys ? c : c - keys + first_column];
    }
    return piece;
}

/* The size that cuts `count` into the fewest pieces of at most `max`, all about as large. */
static size_t even_share(size_t count, size_t max) {
    size_t pieces = count <= max ? 1 : (count + max - 1) / max;
    return (count + pieces - 1) / pieces;
}

Tables table_split(const Table *table, size_t rows, size_t columns) {
    Tables pieces = {0};
    rows = even_share(table->rows.count, rows);
    columns = even_share(table->columns.count - table->key_columns, columns);
    for (size_t c = table->key_columns; c < table->columns.count; c += columns)
        for (size_t r = 0; r < table->rows.count; r += rows)
            LIST_ADD(table->arena, pieces, piece_of(table, r, rows, c, columns));
    return pieces;
}

const char *cell_text(Arena *arena, const Cell *cell) {
    return cell->digits.value ? digits_text(arena, cell->digits) : cell->text ? cell->text : "";
}
