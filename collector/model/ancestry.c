#include "collector/model/ancestry.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

#define NO_NUMBER (-1)
#define MAX_NUMBER_DIGITS 18

struct commit {
    const char *revision;
    int64_t number;
    size_t least_depth;
    size_t *parents;
    size_t parent_count;
};

/* What one question knows about a commit. */
struct node {
    const struct commit *commit;
    const struct measurement *measurement;
    bool seen, has_child, is_first_parent;
    size_t next_parent;
    size_t depth;      /* the longest way to a root; for a search, the way from its start */
    const char *root;  /* where first parents lead */
    size_t latest;     /* 1 more than the last place on the line of it and its ancestors; or 0 */
    int64_t root_date; /* the latest `date` among the nodes with that root */
    int64_t date;      /* the latest among the measurements of it and its ancestors */
};

/* The ancestry as one question sees it. */
struct walk {
    struct arena scratch;
    struct node *nodes;
    struct node **numbered; /* the measured revision numbers of the branch, ascending */
    size_t numbered_count;
    struct node **stack, **order;
    size_t order_count;
};

static int64_t revision_number(const char *revision)
{
    size_t digits = strspn(revision, "0123456789");
    bool numeric = digits > 0 && digits <= MAX_NUMBER_DIGITS && revision[digits] == '\0';
    return numeric ? strtoll(revision, NULL, 10) : NO_NUMBER;
}

static size_t intern(struct ancestry *ancestry, const char *revision)
{
    size_t index = table_intern(ancestry->arena, &ancestry->numbers, revision, strlen(revision));
    if (index == ancestry->count)
        *arena_push(ancestry->arena, ancestry->commits, ancestry->count) =
            (struct commit){ .revision = revision, .number = revision_number(revision) };
    return index;
}

void ancestry_link(struct ancestry *ancestry, const char *revision, const char *parent)
{
    size_t child_index = intern(ancestry, revision), parent_index = intern(ancestry, parent);
    struct commit *child = &ancestry->commits[child_index];
    *arena_push(ancestry->arena, child->parents, child->parent_count) = parent_index;
}

void ancestry_set_depth(struct ancestry *ancestry, const char *revision, int64_t depth)
{
    size_t index = intern(ancestry, revision);
    ancestry->commits[index].least_depth = (size_t)depth;
}

static int by_number(const void *left, const void *right)
{
    const struct commit *a = (*(struct node *const *)left)->commit;
    const struct commit *b = (*(struct node *const *)right)->commit;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return strcmp(a->revision, b->revision);
}

/* Revision numbers are chained along `branch`. No node is measured yet. */
static void walk_begin(struct walk *walk, struct ancestry *ancestry, struct measurements all,
                       const char *branch)
{
    for (size_t i = 0; i < all.count; i++)
        intern(ancestry, all.items[i].revision);

    *walk = (struct walk){ 0 };
    walk->nodes = arena_array(&walk->scratch, struct node, ancestry->count);
    walk->stack = arena_array(&walk->scratch, struct node *, ancestry->count);
    walk->order = arena_array(&walk->scratch, struct node *, ancestry->count);
    walk->numbered = arena_array(&walk->scratch, struct node *, all.count);
    for (size_t i = 0; i < ancestry->count; i++)
        walk->nodes[i].commit = &ancestry->commits[i];

    for (const struct measurement *item = all.items; item < all.items + all.count; item++) {
        size_t index = intern(ancestry, item->revision);
        if (text_equal(item->branch, branch) && ancestry->commits[index].number != NO_NUMBER)
            walk->numbered[walk->numbered_count++] = &walk->nodes[index];
    }
    qsort(walk->numbered, walk->numbered_count, sizeof *walk->numbered, by_number);
}

static struct node *node_of(const struct walk *walk, struct ancestry *ancestry,
                            const char *revision)
{
    return &walk->nodes[intern(ancestry, revision)];
}

/* The node, or NULL if it already has a newer measurement. */
static struct node *measure(struct walk *walk, struct ancestry *ancestry,
                            const struct measurement *measurement)
{
    struct node *node = node_of(walk, ancestry, measurement->revision);
    if (node->measurement)
        return NULL;
    node->measurement = measurement;
    return node;
}

static struct node *next_lower_number(const struct walk *walk, int64_t number)
{
    size_t low = 0, high = walk->numbered_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (walk->numbered[middle]->commit->number < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? walk->numbered[low - 1] : NULL;
}

/* NULL after the last. */
static struct node *parent_of(const struct walk *walk, const struct node *node, size_t position)
{
    const struct commit *commit = node->commit;
    if (position < commit->parent_count)
        return &walk->nodes[commit->parents[position]];
    return position == 0 ? next_lower_number(walk, commit->number) : NULL;
}

static void flag_first_parents(const struct walk *walk, struct node *node)
{
    for (; node && !node->is_first_parent; node = parent_of(walk, node, 0))
        node->is_first_parent = true;
}

static void leave(struct walk *walk, struct node *node)
{
    node->depth = MAX(node->depth, node->commit->least_depth);
    struct node *parent = parent_of(walk, node, 0);
    node->root = parent && parent->root ? parent->root : node->commit->revision;
    node->date = node->measurement ? node->measurement->date : 0;
    for (size_t i = 0; (parent = parent_of(walk, node, i)); i++) {
        parent->has_child = true;
        node->date = MAX(node->date, parent->date);
        node->depth = MAX(node->depth, parent->depth + 1);
    }
    walk->order[walk->order_count++] = node;
}

/* Adds what has not been seen of the node's ancestors to the order, parents before children and
 * first parents first. The stack is our own, because history is as deep as it is long. */
static void visit(struct walk *walk, struct node *start)
{
    size_t height = 0;
    if (!start->seen)
        walk->stack[height++] = start;
    start->seen = true;

    while (height > 0) {
        struct node *node = walk->stack[height - 1];
        struct node *parent = parent_of(walk, node, node->next_parent++);
        if (!parent) {
            leave(walk, node);
            height--;
        } else if (!parent->seen) {
            parent->seen = true;
            walk->stack[height++] = parent;
        }
    }
}

static void forget_visits(struct walk *walk)
{
    for (size_t i = 0; i < walk->order_count; i++) {
        walk->order[i]->seen = false;
        walk->order[i]->next_parent = 0;
    }
    walk->order_count = 0;
}

static struct line walk_end(struct walk *walk, struct arena *arena)
{
    struct line line = { .ordered = true };
    bool after_tip = false;
    for (size_t i = 0; i < walk->order_count; i++) {
        struct node *node = walk->order[i], *parent;
        for (size_t position = 0; (parent = parent_of(walk, node, position)); position++)
            node->latest = MAX(node->latest, parent->latest);
        if (!node->measurement)
            continue;
        struct measurement *point = arena_new(arena, struct measurement);
        *point = *node->measurement;
        point->place = line.count;
        point->depth =
            node->commit->number == NO_NUMBER ? (int64_t)node->depth : node->commit->number;
        point->marks = (unsigned)(node->latest != line.count) << MARK_GAP;
        node->latest = line.count + 1;
        line.ordered &= !after_tip;
        after_tip = !node->has_child;
        *arena_push(arena, line.points, line.count) = point;
    }
    line.ordered &= line.count < 2 || after_tip; /* a cycle has no tip */
    arena_free(&walk->scratch);
    return line;
}

struct line line_part(struct line line, size_t start, size_t end)
{
    return (struct line){ line.points + start, MIN(end, line.count) - start, line.ordered };
}

struct line line_last(struct line line, size_t count)
{
    if (line.count > count) {
        line.points += line.count - count;
        line.count = count;
    }
    return line;
}

/* Tips come first, so that each brings its whole history along. Histories that do not meet go by
 * date, or else by name; of tips that share a root the newest goes last, or else the longest. */
static int by_precedence(const void *left, const void *right)
{
    const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
    if (a->has_child != b->has_child)
        return a->has_child ? 1 : -1;
    if (a->root_date != b->root_date)
        return a->root_date < b->root_date ? -1 : 1;
    if (a->root != b->root)
        return strverscmp(a->root, b->root);
    if (a->date != b->date)
        return a->date < b->date ? -1 : 1;
    if (a->depth != b->depth)
        return a->depth < b->depth ? -1 : 1;
    return strverscmp(a->commit->revision, b->commit->revision);
}

static void set_root_dates(const struct walk *walk, struct ancestry *ancestry, struct node **starts,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct node *root = node_of(walk, ancestry, starts[i]->root);
        root->root_date = MAX(root->root_date, starts[i]->date);
    }
    for (size_t i = 0; i < count; i++)
        starts[i]->root_date = node_of(walk, ancestry, starts[i]->root)->root_date;
}

/* `starts` are in order of precedence. */
static void visit_branch(struct walk *walk, struct node **starts, size_t count)
{
    size_t tips = 0;
    while (tips < count && !starts[tips]->has_child)
        tips++;
    for (size_t i = 0, newest = 0; i < tips; i++) {
        newest = MAX(newest, i);
        while (newest + 1 < tips && starts[newest + 1]->root == starts[i]->root)
            newest++;
        if (!starts[i]->measurement->date || starts[i]->date == starts[newest]->date)
            visit(walk, starts[i]);
    }

    size_t kept = walk->order_count;
    for (size_t i = 0; i < tips; i++)
        visit(walk, starts[i]);
    walk->order_count = kept;

    for (size_t i = tips; i < count; i++) /* those that no tip leads to are in a cycle */
        visit(walk, starts[i]);
}

struct line ancestry_line(struct ancestry *ancestry, struct measurements all, const char *branch,
                          const char *main_tip)
{
    struct walk walk;
    if (main_tip)
        intern(ancestry, main_tip);
    walk_begin(&walk, ancestry, all, branch);
    const struct measurement *end = all.items + all.count;
    if (main_tip) {
        flag_first_parents(&walk, node_of(&walk, ancestry, main_tip));
        for (const struct measurement *item = all.items; item < end; item++)
            if (text_equal(item->branch, branch))
                flag_first_parents(&walk, node_of(&walk, ancestry, item->revision));
    }

    struct node **starts = arena_array(&walk.scratch, struct node *, all.count);
    size_t start_count = 0;
    for (const struct measurement *item = all.items; item < end; item++) {
        bool belongs = text_equal(item->branch, branch) ||
                       node_of(&walk, ancestry, item->revision)->is_first_parent;
        struct node *node = belongs ? measure(&walk, ancestry, item) : NULL;
        if (node)
            starts[start_count++] = node;
    }

    /* The first pass finds the tips, and the second starts from them. */
    for (size_t i = 0; i < start_count; i++)
        visit(&walk, starts[i]);
    forget_visits(&walk);
    set_root_dates(&walk, ancestry, starts, start_count);
    qsort(starts, start_count, sizeof *starts, by_precedence);
    visit_branch(&walk, starts, start_count);
    return walk_end(&walk, ancestry->arena);
}

static size_t step_length(const struct commit *child, const struct commit *parent)
{
    return child->parent_count ? 1 : (size_t)(child->number - parent->number);
}

const struct measurement *ancestry_nearest(struct ancestry *ancestry, struct measurements all,
                                           const char *revision, const char *branch,
                                           size_t *distance)
{
    size_t start = intern(ancestry, revision);
    struct walk walk;
    walk_begin(&walk, ancestry, all, branch);
    for (size_t i = 0; i < all.count; i++)
        measure(&walk, ancestry, &all.items[i]);

    /* Breadth first, with the order as the queue. */
    const struct measurement *found = NULL;
    walk.order[walk.order_count++] = &walk.nodes[start];
    walk.nodes[start].seen = true;
    for (size_t next = 0; next < walk.order_count && !found; next++) {
        struct node *node = walk.order[next], *parent;
        found = node->measurement;
        *distance = found ? node->depth : 0;
        for (size_t i = 0; (parent = parent_of(&walk, node, i)); i++) {
            if (parent->seen)
                continue;
            parent->seen = true;
            parent->depth = node->depth + step_length(node->commit, parent->commit);
            walk.order[walk.order_count++] = parent;
        }
    }
    arena_free(&walk.scratch);
    return found;
}

struct line ancestry_leading_to(struct ancestry *ancestry, struct measurements all,
                                const struct measurement *last, const char *main_branch)
{
    struct walk walk;
    walk_begin(&walk, ancestry, all, last->branch);
    struct node *start = measure(&walk, ancestry, last);
    flag_first_parents(&walk, start);
    for (const struct measurement *item = all.items; item < all.items + all.count; item++) {
        bool on_the_way = text_equal(item->branch, last->branch) ||
                          text_equal(item->branch, main_branch) ||
                          node_of(&walk, ancestry, item->revision)->is_first_parent;
        if (on_the_way && text_equal(item->benchmark_version, last->benchmark_version))
            measure(&walk, ancestry, item);
    }
    visit(&walk, start);
    return walk_end(&walk, ancestry->arena);
}
