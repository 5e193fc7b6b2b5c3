{# A cell sums a symptom over one segment: `n` rows and their sum `x` in the fault's window, and `past_n`, `past_x` and
   `past_xx` before it. `past_periods`, `n_swing` and `x_swing` tell how much it varied from period to period. #}

{# The stage that finds the cells of single columns. #}
{% macro list_segments(survey) %}
  {% set probes = [] %}
  {% for case in survey.cases if case.symptom.measure %}
    {% if case.days %}
      {% do case.update({'window': dex.widened_window(case) if case.window else dex.measured_window(survey, case)}) %}
    {% endif %}
    {% set labels = case.candidates | map(attribute='sql') | list %}
    {% do probes.append(dex.cells_probe(survey, case, 'singles', labels)) %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# The stage that splits the likeliest segments by each other column. #}
{% macro list_segment_pairs(survey) %}
  {% set most_split = 2 %}
  {% set probes = [] %}
  {% for case in survey.cases if case.singles and not dex.compares_with_baseline(case) %}
    {% set labels, splits = [], [] %}
    {% for segment in dex.scored_singles(survey, case)[:most_split] %}
      {% set first = segment.parts[0] %}
      {% set hash = dex.label_hash(survey, first.candidate.sql) %}
      {% set holds = hash ~ ' = ' ~ dex.text_literal(first.hash) if first.hash else first.candidate.sql ~ ' is null' %}
      {% for candidate in case.candidates if candidate.name != first.candidate.name %}
        {% do labels.append('case when ' ~ holds ~ ' then ' ~ candidate.sql ~ ' end') %}
        {% do splits.append({'within': segment, 'candidate': candidate}) %}
      {% endfor %}
    {% endfor %}
    {% do case.update({'splits': splits}) %}
    {% do probes.append(dex.cells_probe(survey, case, 'pairs', labels)) if labels %}
  {% endfor %}
  {{ return(probes) }}
{% endmacro %}


{# A probe whose rows go to `case[part].rows`. #}
{% macro case_probe(survey, case, part, kinds, sql) %}
  {% do case.update({part: {'rows': []}}) %}
  {% set probe = dex.table_probe(survey, survey.relations[case.symptom.identifier], case[part], kinds, sql) %}
  {% set shared = {'key': 'explain', 'statement': 'cases_statement', 'dialect': survey.dialect} %}
  {{ return(dict(probe, shared=shared, label=dex.part_name(case, part))) }}
{% endmacro %}


{% macro part_name(case, part) %}
  {% set names = {'days': 'first day', 'singles': 'segments', 'pairs': 'pairs of segments'} %}
  {{ return('the ' ~ names[part] ~ ' of ' ~ case.lead.id) }}
{% endmacro %}


{% macro is_unfinished(survey, case, part) %}
  {{ return(dex.part_name(case, part) in survey.unfinished) }}
{% endmacro %}


{% macro cases_statement(probes) %}
  {% set selects = [] %}
  {% for probe in probes %}
    {% do selects.append('select ' ~ loop.index0 ~ ' as probe, payload from (' ~ probe.sql ~ ') as answered') %}
  {% endfor %}
  {{ return(selects | join('\nunion all\n') ~ probes[0].shared.dialect.get('settings', '')) }}
{% endmacro %}


{# A row's number: 1 if it is bad and else 0, or its amount. #}
{% macro measure_sql(dialect, symptom) %}
  {% set if_bad = 'case when ' ~ symptom.test ~ ' then 1 else 0 end' if symptom.test else '0' %}
  {{ return(symptom.amount or dialect.float % if_bad) }}
{% endmacro %}


{# {period, inside, read}: SQL for a row's period, whether it is in the window, and whether it is that or history. #}
{% macro window_sql(survey, case) %}
  {% set window, dialect = case.window, survey.dialect %}
  {% if not (window and case.clock) %}
    {{ return({'period': '0', 'inside': '1 = 1', 'read': '1 = 1'}) }}
  {% endif %}
  {% set history = {'hour': 168, 'day': 56, 'week': 26, 'month': 12}[window.unit] %}
  {% set calendar = {'unit': window.unit, 'origin': window.start} %}
  {% set past = {'unit': window.unit, 'origin': dex.period_start(calendar, -history)} %}
  {% set time = dex.clock_sql(survey, case.clock).time %}
  {% set period = dex.period_sql(dialect, past, time) %}
  {% set read = [time ~ ' >= ' ~ dex.time_literal(dialect, past.origin)] %}
  {% do read.append(time ~ ' < ' ~ dex.time_literal(dialect, window.end)) %}
  {# The mix of segments has a rhythm, so rows are counted against the same days of the week, or hours of the day. #}
  {% set cycle, length = {'hour': 24, 'day': 7}.get(window.unit, 1), dex.period_of(calendar, window.end) %}
  {% if case.symptom.measure == 'count' and length < cycle %}
    {% do read.append('mod(' ~ period ~ ', ' ~ cycle ~ ') < ' ~ length) %}
  {% endif %}
  {% set inside = time ~ ' >= ' ~ dex.time_literal(dialect, window.start) %}
  {{ return({'period': period, 'inside': inside, 'read': read | join(' and ')}) }}
{% endmacro %}


{# The probe for the cells that hold most of the fault, by each of `labels`. Candidate 0 is the cell of all rows. #}
{% macro cells_probe(survey, case, part, labels) %}
  {% set dialect, window = survey.dialect, dex.window_sql(survey, case) %}
  {# A segment must hold a large share of the fault, so a few cells are enough. The baseline's labels are all needed. #}
  {% set most_cells = 200 if dex.compares_with_baseline(case) else 6 %}
  {% set all_past = 'sum(past_n) over (partition by candidate)' %}
  {% set held = {
    'test': 'x - coalesce(n * past_x / nullif(past_n, 0), 0)',
    'amount': 'coalesce(abs(x - n * past_x / nullif(past_n, 0)), n * 1e-9)',
    'count': 'coalesce(abs(n - past_n * sum(n) over (partition by candidate) / nullif(' ~ all_past ~ ', 0)), n)',
  }[case.symptom.measure] %}
  {% set sums = ['n', 'x', 'past_n', 'past_x', 'past_xx', 'past_periods', 'n_swing', 'x_swing', 'labels'] %}
  {% set hash = "case when label is null then '' else " ~ dex.label_hash(survey, 'label') ~ ' end' %}
  {% set shown = "''" if survey.values_free else 'substring(label, 1, ' ~ (dex.longest_label() + 1) ~ ')' %}
  {% set sql %}
    select {{ dex.packed_sql(dialect, ['candidate'] + sums + [hash, shown]) }} as payload
    from (
      select weighed.*, row_number() over (partition by candidate order by held desc, label) as place
      from (
        select summed.*, {{ held }} as held, count(*) over (partition by candidate) as labels
        from (
          select
            candidate, label,
            sum(inside * cell_n) as n, sum(inside * cell_x) as x,
            sum(past * cell_n) as past_n, sum(past * cell_x) as past_x, sum(past * cell_xx) as past_xx,
            sum(past) as past_periods,
            sum(past * cell_n * cell_n / period_n) as n_swing,
            sum(past * cell_x * cell_x / cell_n) as x_swing
          from (
            select
              candidate, label, inside, 1 - inside as past,
              {{ dialect.float % 'count(*)' }} as cell_n, sum(dex_x) as cell_x, sum(dex_x * dex_x) as cell_xx,
              sum(count(*)) over (partition by candidate, dex_period) as period_n
            from (
              select
                numbers.n as candidate, dex_period, inside, dex_x,
                case numbers.n when 0 then 'all'
                  {%- for _ in labels %} when {{ loop.index }} then dex_label{{ loop.index }}{% endfor %}
                end as label
              from (
                select
                  {{ window.period }} as dex_period,
                  case when {{ window.inside }} then 1 else 0 end as inside,
                  {%- for label in labels %}
                  {{ label }} as dex_label{{ loop.index }},
                  {%- endfor %}
                  {{ dex.measure_sql(dialect, case.symptom) }} as dex_x
                from {{ case.symptom.source }}
                {{ dex.parent_joins_sql(survey, case.candidates) }}
                where {{ window.read }}
              ) as measured
              cross join {{ dex.numbers_sql(dialect, labels | length + 1) }} as numbers
              where dex_x is not null
            ) as labelled
            group by candidate, label, dex_period, inside
          ) as periods
          group by candidate, label
        ) as summed
      ) as weighed
    ) as placed
    where place <= {{ most_cells }}
  {% endset %}
  {% set kinds = dict({'candidate': 'count'}, **dict.fromkeys(sums, 'float')) %}
  {{ return(dex.case_probe(survey, case, part, dict(kinds, hash='text', shown='text'), sql)) }}
{% endmacro %}
