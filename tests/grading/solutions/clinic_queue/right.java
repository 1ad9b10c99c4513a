// Born on 29 February, a child here turns 7 on 28 February.
package posto;

import java.io.*;
import java.time.LocalDate;

public class Fila {
    static LocalDate parse(String text) {
        String[] parts = text.split("/");
        return LocalDate.of(Integer.parseInt(parts[2]), Integer.parseInt(parts[1]), Integer.parseInt(parts[0]));
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        LocalDate day = parse(in.readLine().split(" ")[1]);
        int[] tree = new int[65537];
        StringBuilder out = new StringBuilder();
        int asked = 0;
        for (String line; (line = in.readLine()) != null; ) {
            LocalDate born = parse(line.substring(2));
            int old = (int) (day.toEpochDay() - born.toEpochDay()), ahead = 0;
            int key = born.plusYears(7).isAfter(day) ? old + 1 : 65536 - old;
            for (int i = key; i > 0; i -= i & -i) ahead += tree[i];
            for (int i = key; i <= 65536; i += i & -i) tree[i]++;
            if (line.charAt(0) == '1') out.append('#').append(++asked).append(": ").append(ahead).append('\n');
        }
        System.out.print(out);
    }
}
