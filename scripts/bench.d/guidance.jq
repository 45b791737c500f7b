# From trials to a Markdown table. A trial that timed out counts as longer than any that did not.
def in_order(f): reduce (.[] | f) as $x ([]; if index([$x]) then . else . + [$x] end);
def cell:
    (map(if .found then .seconds else infinite end) | sort | .[length / 2 | floor]) as $median
    | (if $median | isinfinite then "> \($limit / 1000)" else $median * 100 | ceil / 100 end | tostring)
      + " (\(map(select(.found | not)) | length))";
def row: "| " + join(" | ") + " |";

. as $trials | in_order(.method) as $methods
| (["bug"] + $methods | row), (["---"] + ($methods | map("---")) | row),
  (in_order(.bug)[] as $bug
   | ["`\($bug)`"] + [$methods[] as $method | $trials | map(select(.bug == $bug and .method == $method)) | cell]
   | row)
