/* Writes the report in the format asked for. The page is page.html with the JSON in place of its marker. */
#include "driver/explain/report.h"
#include "support/system/embed.h"

EMBED_TEXT(explain_page, "driver/explain/page.html");

static void write_page(Explanation *explanation, Buffer *out) {
    static const char marker[] = "\"the report\"";
    const char *place = strstr(explain_page, marker);
    buffer_bytes(out, explain_page, (size_t)(place - explain_page));
    write_json(explanation, true, out);
    buffer_text(out, place + strlen(marker));
}

void explain_write(Explanation *explanation, Buffer *out) {
    if (explanation->format == EXPLAIN_TEXT)
        write_text(explanation, out);
    else if (explanation->format == EXPLAIN_JSON)
        write_json(explanation, false, out);
    else
        write_page(explanation, out);
}
