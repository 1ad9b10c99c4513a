const [header, ...people] = require("fs").readFileSync(0, "utf8").trim().split("\n");
const ordinal = (line) => {
  const [d, m, y] = line.split(" ")[1].split("/").map(Number);
  return y * 372 + m * 31 + d;
};
const today = ordinal(header), tree = new Int32Array(65537), lines = [];
for (const person of people) {
  const old = today - ordinal(person), key = old < 7 * 372 ? old + 1 : 65536 - old;
  let ahead = 0;
  for (let i = key; i > 0; i -= i & -i) ahead += tree[i];
  for (let i = key; i <= 65536; i += i & -i) tree[i]++;
  if (person[0] === "1") lines.push(`#${lines.length + 1}: ${ahead}`);
}
console.log(lines.join("\n"));
