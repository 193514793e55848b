/* The game of parity.py, as a program. It reads only what botbout really sends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef UNLISTED
#define LEGAL ""
#else
#define LEGAL "\"legal\":[[\"R\",\"P\"],[\"R\",\"P\"]],"
#endif

int main(void) {
    char line[4096];
    long left = 0, scores[2] = {0, 0};
    while (fgets(line, sizeof line, stdin)) {
        const char *type = line + strlen("{\"type\":\"");
        if (*type == 'c') {
            puts(strstr(line, "\"move\":\"R\"") || strstr(line, "\"move\":\"P\"")
                     ? "{\"violation\":null}"
                     : "{\"violation\":\"a move is R or P\"}");
        } else {
            if (*type == 's') {
                left = atol(strstr(line, "\"rounds\":") + strlen("\"rounds\":"));
                scores[0] = scores[1] = 0;
            } else if (*type == 'a') {
                const char *moves = strchr(line, '[');
                scores[moves[2] != moves[6]]++;
                left--;
            } else {
                left = 0;
            }
            printf("{\"to_move\":[%s],\"views\":[{\"left\":%ld},{\"left\":%ld}],"
                   "%s\"scores\":[%ld,%ld]}\n",
                   left ? "0,1" : "", left, left, LEGAL, scores[0], scores[1]);
        }
        fflush(stdout);
    }
}
