#include "region.h"

#include "machine.h"

char *region_take(region *self, region_piece *piece, size_t bytes) {
    region_piece **link = &self->lowest;
    size_t begin = 0;
    for (; *link && (*link)->begin - begin < bytes; link = &(*link)->next)
        begin = (*link)->end;
    if (!self->block || bytes > bytes_left(self->bytes, begin))
        return NULL;
    *piece = (region_piece){self, *link, begin, begin + round_up(bytes, BLOCK_ALIGNMENT)};
    *link = piece;
    return self->block + begin;
}

void region_give_back(region_piece *piece) {
    region *self = piece->lender;
    region_piece **link = &self->lowest;
    while (*link != piece)
        link = &(*link)->next;
    *link = piece->next;
    if (!self->lowest) {
        self->holder->ops->release(self->holder, self->block);
        *self = (region){0};
    }
}

static void release(void *piece) { region_give_back(piece); }

/* An empty piece keeps the block between the phases. */
void region_open(region *self, arena *memory, backend *holder, char *block, size_t bytes) {
    region_piece *keeper = self->block ? NULL : arena_take_owner(memory, sizeof *keeper, release);
    if (!keeper) {
        holder->ops->release(holder, block);
        return;
    }
    *self = (region){holder, block, .bytes = bytes};
    region_take(self, keeper, 0);
}
