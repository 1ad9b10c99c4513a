#include <bits/stdc++.h>
#include <ext/pb_ds/assoc_container.hpp>
using namespace std;
using namespace __gnu_pbds;

int main() {
    int count, d, m, y, asks, asked = 0;
    scanf("%d %d/%d/%d", &count, &d, &m, &y);
    int today = y * 10000 + m * 100 + d;
    using Key = tuple<bool, int, int>;
    tree<Key, null_type, less<Key>, rb_tree_tag, tree_order_statistics_node_update> queue;
    for (int i = 0; i < count; i++) {
        scanf("%d %d/%d/%d", &asks, &d, &m, &y);
        int born = y * 10000 + m * 100 + d;
        bool child = today - born < 70000;
        Key key{!child, child ? -born : born, i};
        if (asks) printf("#%d: %zu\n", ++asked, queue.order_of_key(key));
        queue.insert(key);
    }
}
