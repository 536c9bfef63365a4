#include "bench/registry.h"
#include "host/base/embedded.h"
#include "host/base/text.h"
#include "host/cli/command.h"
#include "host/cli/help.h"

enum { TEXT_COLUMN = 14 };

static void print_field(Arena *arena, const char *name, const char *text) {
    print_entry(arena, arena_format(arena, "  %s", name), TEXT_COLUMN, text);
}

static void print_claim(Arena *arena, const ClaimSpec *claim) {
    printf("Claim %s\n", claim->id);
    print_field(arena, "Says",
                arena_format(arena, "%s (document %s; scope: %s).", claim->statement, claim->documents,
                             claim->scope));
    print_field(arena, "Correction", claim->correction);
    print_field(arena, "Rule", claim_rule(arena, claim));
    putchar('\n');
}

/* If `only` is set, leaves out what does not bear on that claim. */
static void print_probe(Arena *arena, const Probe *probe, const ClaimSpec *only) {
    if (only)
        print_claim(arena, only);
    printf("Probe %s: %s\n", probe->id, probe->title);
    print_field(arena, "Question", probe->question);
    print_field(arena, "Method", probe->method);
    for (const Parameter *row = probe->parameters; !only && row && row->name; row++)
        print_field(
            arena, "Sweep",
            arena_format(arena, "%s. Default: --set %s.%s=%s", row->help, probe->id, row->name, row->values));
    for (const FindingSpec *row = probe->findings; !only && row->id; row++)
        print_field(arena, "Finding", arena_format(arena, "%s: %s (%s)", row->id, row->title, row->unit));
    putchar('\n');
    for (const ClaimSpec *claim = probe->claims; !only && claim && claim->id; claim++)
        print_claim(arena, claim);
    puts("Documents");
    for (const char *const *subject = document_subjects; *subject; subject++)
        printf("  %s\n", *subject);
    putchar('\n');
    const char *path = arena_format(arena, "kernels/%s.cl", probe->id);
    printf("Kernel source (%s)\n\n%s", path, embedded_file(path));
}

static ExitStatus explain(const Arguments *arguments) {
    Suggestion suggestion = {.typed = arguments->operands.items[0]};
    FOR_EACH (const Probe, probe, all_probes) {
        bool wanted = suggestion_offer(&suggestion, probe->id);
        const ClaimSpec *only = NULL;
        for (const FindingSpec *finding = probe->findings; finding->id; finding++)
            wanted |= suggestion_offer(&suggestion, finding->id);
        for (const ClaimSpec *claim = probe->claims; claim && claim->id; claim++)
            only = suggestion_offer(&suggestion, claim->id) ? claim : only;
        if (wanted || only) {
            print_probe(arguments->arena, probe, only);
            return EXIT_DONE;
        }
    }
    return complain(EXIT_USAGE, "there is no probe, claim or finding '%s'%s", suggestion.typed,
                    suggestion_hint(arguments->arena, &suggestion));
}

const Command explain_command = {
    .name = "explain",
    .operands = "ID",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show the method, rule and kernel of a probe, claim or finding",
    .run = explain,
};
