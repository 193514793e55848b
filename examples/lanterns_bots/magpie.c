/* Heads for a nugget that it sees now. Otherwise it steps where it has least often been. */
#include <stdio.h>
#include <stdlib.h>

static const char *NAMES[] = {"NORTH", "EAST", "SOUTH", "WEST"};
static const int DX[] = {0, 1, 0, -1}, DY[] = {-1, 0, 1, 0};

int main(void) {
    int width, height, light, x, y;
    char rows[41][42];
    if (scanf("%d %d %d", &width, &height, &light) != 3) return 1;
    int *visits = calloc(width * height, sizeof *visits);

    while (scanf("%d %d %*d %*d", &x, &y) == 2) {
        for (int row = 0; row <= 2 * light; row++)
            if (scanf("%41s", rows[row]) != 1) return 1;
        visits[y * width + x]++;

        int best = 0, least = 1 << 30;
        for (int way = 0; way < 4; way++) {
            int left = light + DX[way], top = light + DY[way], nearest = 4 * light;
            if (rows[top][left] == '#') continue;
            for (int row = 0; row <= 2 * light; row++)
                for (int column = 0; column <= 2 * light; column++) {
                    int distance = abs(row - top) + abs(column - left);
                    if (rows[row][column] == '$' && distance < nearest) nearest = distance;
                }
            int cost = 2 * nearest + visits[(y + DY[way]) * width + x + DX[way]];
            if (cost < least) best = way, least = cost;
        }
        printf("%s\n", NAMES[best]);
    }
}
