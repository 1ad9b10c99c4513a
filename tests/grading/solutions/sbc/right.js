const lines = require("fs").readFileSync("/dev/stdin", "utf8").trim().split("\n");
for (let at = 0; at < lines.length; ) {
  let best = { shock: 0 };
  for (let count = Number(lines[at++]); count > 0; count--) {
    const cause = lines[at++];
    const [deaths, shock] = lines[at++].split(" ").map(Number);
    if (shock > best.shock) best = { cause, deaths, shock };
  }
  const verb = best.deaths === 1 ? "pessoa morreu" : "pessoas morreram";
  console.log(`${best.deaths} ${verb} por ${best.cause}!!`);
}
