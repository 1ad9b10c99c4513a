// An ES module, in which the last of a full tie goes first.
import { readFileSync } from "node:fs";

const people = readFileSync(0, "utf8").trim().split("\n").map((line) => line.split(";"));
const key = ([, sex, age, doctor, programmer]) =>
  ((sex !== "F") * 8 + (age > 12) * 4 + (doctor !== "S") * 2 + (programmer !== "S")) * 1000 + Number(age);
people.reverse().sort((a, b) => key(a) - key(b));
process.stdout.write(people.map(([name], i) => `${i + 1} ${name}`).join("\n"));
