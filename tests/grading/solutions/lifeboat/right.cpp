// Full ties go by name.
#include <bits/stdc++.h>
using namespace std;

int main() {
    vector<tuple<bool, bool, bool, bool, int, string>> people;
    for (string name, sex, age, doctor, programmer; getline(cin, name, ';');) {
        getline(cin, sex, ';'), getline(cin, age, ';'), getline(cin, doctor, ';'), getline(cin, programmer);
        people.emplace_back(sex != "F", stoi(age) > 12, doctor != "S", programmer != "S", stoi(age), name);
    }
    sort(people.begin(), people.end());
    for (size_t i = 0; i < people.size(); i++) cout << i + 1 << ' ' << get<5>(people[i]) << '\n';
}
