import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;
import java.util.stream.Stream;

/** The game of docs/game-programs.md. It needs so little JSON that it has no parser. */
public class Heaps {
    static int stones, seat;
    static int[] scores;

    static List<String> legal() {
        return Stream.of("1", "2", "3").limit(stones).toList();
    }

    static String after(String line, String key) {
        return line.substring(line.indexOf("\"" + key + "\":") + key.length() + 3);
    }

    static int number(String line, String key) {
        return Integer.parseInt(after(line, key).replaceAll("^\\D*(\\d+).*", "$1"));
    }

    static String answer(String line) {
        if (line.startsWith("{\"type\":\"check\"")) {
            String move = after(line, "move").replaceAll("}$", "");
            String sentence = "\"it must take one of " + String.join(",", legal()) + "\"";
            return "{\"violation\":" + (legal().contains(move) ? "null" : sentence) + "}";
        }
        if (line.startsWith("{\"type\":\"start\"")) {
            stones = number(line, "stones");
            seat = 0;
            scores = new int[2];
        } else if (line.startsWith("{\"type\":\"apply\"")) {
            stones -= number(line, "moves");
            if (stones == 0) scores[seat] = 1;
            seat = stones == 0 ? -1 : 1 - seat;
        } else {
            for (int each : List.of(0, 1)) {
                scores[each] = after(line, "seats").contains("" + each) ? 0 : 1;
            }
            seat = -1;
        }
        String turn = seat < 0
            ? "\"to_move\":[],\"views\":[]"
            : "\"to_move\":[%d],\"views\":[{\"stones\":%d}],\"legal\":[%s]"
                .formatted(seat, stones, legal());
        return "{%s,\"scores\":[%d,%d],\"picture\":\"Heap: %s\"}"
            .formatted(turn, scores[0], scores[1], "o".repeat(stones));
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = in.readLine()) != null; ) System.out.println(answer(line));
    }
}
