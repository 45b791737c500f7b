# From trials to a Markdown table. A trial that timed out counts as longer than any that did not.
def in_order(f): reduce (.[] | f) as $x ([]; if index([$x]) then . else . + [$x] end);
def median: map(if .found then .seconds else infinite end) | sort | .[length / 2 | floor];
def rounded: . * 100 | ceil / 100 | tostring;
def cell:
    (median | if isinfinite then "> \($limit / 1000)" else rounded end)
    + " (\(map(select(.found | not)) | length))";
def row: "| " + join(" | ") + " |";

# The median of an exponential wait. With no hit, it is more than one hit would give.
def estimate: .seconds * (2 | log) / ([.hits, 1] | max);
def bound: if .hits == 0 then "> " else "" end;
def pooled($short):
    if . == null then null
    else {seconds: (.seconds + ($short | map(.seconds) | add)), hits: (.hits + ($short | map(.hits) | add))}
    end;
def at_length($best):
    if . == null then ["", ""]
    else ["\(bound)\(estimate * 10 | round / 10) [\(.hits)]",
          if $best | isinfinite then "" else "\(bound)\(estimate / $best | round)" end]
    end;

. as $trials | (in_order(.method) - ["long"]) as $methods
| (["bug"] + $methods + ["blind, estimated", "ratio"] | (row, (map("---") | row))),
  (in_order(.bug)[] as $bug
   | def by($method): $trials | map(select(.bug == $bug and .method == $method));
   (by("libfuzzer") | median) as $best
   | ["`\($bug)`"] + [by($methods[]) | cell] + (by("blind") as $short | by("long")[0] | pooled($short) | at_length($best))
   | row)
