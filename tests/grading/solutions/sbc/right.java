import java.util.Scanner;

public class Midia {
    public static void main(String[] arguments) {
        Scanner in = new Scanner(System.in);
        while (in.hasNextLine()) {
            int count = Integer.parseInt(in.nextLine()), bestShock = 0, bestDeaths = 0;
            String best = "";
            for (int i = 0; i < count; i++) {
                String cause = in.nextLine();
                String[] numbers = in.nextLine().split(" ");
                if (Integer.parseInt(numbers[1]) > bestShock) {
                    bestShock = Integer.parseInt(numbers[1]);
                    bestDeaths = Integer.parseInt(numbers[0]);
                    best = cause;
                }
            }
            String verb = bestDeaths == 1 ? " pessoa morreu" : " pessoas morreram";
            System.out.println(bestDeaths + verb + " por " + best + "!!");
        }
    }
}
