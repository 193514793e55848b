#!/bin/sh
# Always plays rock. Any JSON object answers "start", so one reply serves for every line.
while read -r line; do
    echo '{"move":"R"}'
done
