fn main() {
    let text = std::io::read_to_string(std::io::stdin()).unwrap();
    let mut people: Vec<Vec<_>> = text.lines().map(|line| line.split(';').collect()).collect();
    people.sort_unstable_by_key(|person| {
        let age: u8 = person[2].parse().unwrap();
        (person[1] != "F", age > 12, person[3] != "S", person[4] != "S", age)
    });
    for (position, person) in (1..).zip(people) {
        println!("{position} {}", person[0].trim());
    }
}
