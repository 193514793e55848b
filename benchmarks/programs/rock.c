#include <stdio.h>

int main(void) {
    char line[4096];
    while (fgets(line, sizeof line, stdin)) {
        fputs("{\"move\":\"R\"}\n", stdout);
        fflush(stdout);
    }
}
