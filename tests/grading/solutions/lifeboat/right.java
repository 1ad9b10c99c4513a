import java.io.*;
import java.util.*;

public class Main {
    public static void main(String[] arguments) {
        List<String[]> people = new ArrayList<>();
        new BufferedReader(new InputStreamReader(System.in)).lines().forEach(line -> people.add(line.split(";")));
        people.sort(Comparator.comparing((String[] p) -> !p[1].equals("F"))
                .thenComparing(p -> Integer.parseInt(p[2]) > 12)
                .thenComparing(p -> !p[3].equals("S"))
                .thenComparing(p -> !p[4].equals("S"))
                .thenComparing(p -> Integer.parseInt(p[2])));
        for (int i = 0; i < people.size(); i++) System.out.print(i + 1 + " " + people.get(i)[0].trim() + "\r\n");
    }
}
