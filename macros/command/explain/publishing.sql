{% macro longest_label() %}
  {{ return(200) }}
{% endmacro %}


{# Whether a part's value may be shown, and was fetched whole. #}
{% macro is_shown(survey, part) %}
  {% set is_unknown = part.is_gone or part.shown | length > dex.longest_label() %}
  {{ return(not (survey.values_free or is_unknown or dex.looks_personal(part.shown))) }}
{% endmacro %}


{% macro publish_segment(survey, segment) %}
  {% set parts, conditions = [], [] %}
  {% for part in segment.parts %}
    {% set name, is_shown = part.candidate.name, dex.is_shown(survey, part) %}
    {% do parts.append({'column': name, 'value': part.shown if is_shown and part.hash else none}) %}
    {% if not part.hash %}
      {% do conditions.append(name ~ ' is null') %}
    {% elif is_shown %}
      {% set is_bare = part.candidate.column.family in ['integer', 'decimal', 'boolean'] %}
      {% do conditions.append(name ~ ' = ' ~ (part.shown if is_bare else dex.default__dex_text_literal(part.shown))) %}
    {% else %}
      {% do conditions.append('one value of ' ~ name ~ (' that is now gone' if part.is_gone else '')) %}
    {% endif %}
  {% endfor %}
  {% set share = dex.to_places(segment.share, 3) %}
  {% set amount = 'all' if share == 1 else [dex.nearest_integer(100 * share), 99] | min ~ '%' %}
  {% set published = dict(parts[0], share=share, words=amount ~ ' in ' ~ conditions | join(' and ')) %}
  {% do published.update({'and': parts[1]}) if parts[1:] %}
  {{ return(published) }}
{% endmacro %}


{% macro segments_note(survey, case, segments) %}
  {% set symptom = case.symptom %}
  {% if not symptom.measure %}
    {{ return(symptom.why_not) }}
  {% elif not case.singles or dex.is_unfinished(survey, case, 'singles') %}
    {{ return('Segments were not measured.') }}
  {% endif %}
  {% set whole = dex.whole_cell(survey, case) %}
  {% set is_elsewhere = symptom.identifier != case.lead.identifier %}
  {% set rows = 'the rows of ' ~ survey.relations[symptom.identifier].name if is_elsewhere else 'the rows' %}
  {% if segments and segments[0].noun %}
    {{ return('The share is of the ' ~ segments[0].noun ~ ', against what each segment usually has.') }}
  {% elif segments and symptom.measure == 'amount' %}
    {{ return('The share is of the shift, against what each segment usually has.') }}
  {% elif segments %}
    {{ return('These are ' ~ rows ~ ', which the join reads.' if is_elsewhere else none) }}
  {% elif symptom.measure == 'test' and not (whole and whole.x) %}
    {{ return('None of ' ~ rows ~ ' shows the fault now.') }}
  {% elif not (whole and whole.n) %}
    {{ return('No segment stands out: the rows of every segment are missing.') }}
  {% elif not case.candidates %}
    {{ return('No segment was tried: no column of ' ~ rows ~ ' has labels that dex may compare.') }}
  {% elif symptom.measure == 'amount' and not whole.past_n %}
    {{ return('No segment was tried: there are no earlier rows to compare each with.') }}
  {% endif %}
  {% set tried = dex.listed(case.candidates | map(attribute='name') | list) %}
  {{ return('No segment stands out: dex tried ' ~ tried ~ '.') }}
{% endmacro %}


{# A query for the bad rows, or for missing ones the segment's counts by day. None if no query shows them. #}
{% macro rows_query(survey, case, segment) %}
  {% set symptom, dialect = case.symptom, survey.dialect %}
  {% set is_dated = case.window and case.clock and not survey.values_free %}
  {% if not symptom.measure or (survey.values_free and (symptom.has_values or symptom.measure != 'test')) %}
    {{ return(none) }}
  {% endif %}

  {% set conditions = [symptom.test] if symptom.test else [] %}
  {% if is_dated %}
    {% set time = dex.clock_sql(survey, case.clock).time %}
    {% set days_shown_before = 14 if symptom.measure == 'count' else 0 %}
    {% set start = case.window.start - modules.datetime.timedelta(days=days_shown_before) %}
    {% do conditions.append(time ~ ' >= ' ~ dex.time_literal(dialect, start)) %}
    {% do conditions.append(time ~ ' < ' ~ dex.time_literal(dialect, case.window.end)) if not case.window.ongoing %}
  {% endif %}
  {# A test finds every bad row by itself, so it is narrowed only to a segment that has them all. #}
  {% for part in (segment.parts if segment and (not symptom.test or segment.share >= 0.9995) else []) %}
    {% do conditions.append(dex.part_sql(survey, part)) if dex.is_shown(survey, part) %}
  {% endfor %}

  {% set rows = 'from ' ~ symptom.source ~ ('\nwhere ' ~ conditions | join('\n  and ') if conditions else '') %}
  {% if symptom.measure != 'count' %}
    {{ return('select t.*\n' ~ rows) }}
  {% endif %}
  {% if is_dated %}
    {% set group = dialect.cast % (dex.clock_sql(survey, case.clock).time, 'date') %}
  {% else %}
    {% set group = segment.parts[0].candidate.column.sql if segment else none %}
  {% endif %}
  {{ return('select ' ~ group ~ ', count(*) as row_count\n' ~ rows ~ '\ngroup by 1\norder by 1' if group else none) }}
{% endmacro %}


{# The condition for one part of a segment, as a person would write it. #}
{% macro part_sql(survey, part) %}
  {% set column, join = part.candidate.column, part.candidate.join %}
  {% if join %}
    {% set own = dict(part, candidate={'column': column}) %}
    {% set keys = [] %}
    {% for left, right in zip(join.own, join.theirs) %}
      {% set cast = dex.key_cast(survey.dialect, left, right) %}
      {% do keys.append(cast % ('p.' ~ right.sql) ~ ' = ' ~ cast % ('t.' ~ left.sql)) %}
    {% endfor %}
    {% set holds = dex.part_sql(survey, own) if part.hash else column.sql ~ ' is not null' %}
    {% set parents = 'select 1 from ' ~ join.parent.sql ~ ' as p\n    where ' ~ (keys + [holds]) | join(' and ') %}
    {{ return(('' if part.hash else 'not ') ~ 'exists (\n    ' ~ parents ~ '\n  )') }}
  {% elif not part.hash %}
    {{ return(column.sql ~ ' is null') }}
  {% elif column.family == 'integer' %}
    {{ return(column.sql ~ ' = ' ~ part.shown | int) }}
  {% endif %}
  {% set text = column.sql if column.family == 'text' else dex.as_text(survey.dialect, column) %}
  {{ return(text ~ ' = ' ~ dex.text_literal(part.shown)) }}
{% endmacro %}


{# Whether a change since the baseline lies in days that the baseline had measured, as after a backfill. #}
{% macro changed_old_rows(survey, case) %}
  {% set lead = case.lead %}
  {% set may_be_older = lead.axis == 'verify' or lead.incident or lead.code == 'declared_grain_not_unique' %}
  {% if may_be_older or not (case.window and case.symptom.measure) %}
    {{ return(false) }}
  {% endif %}
  {% set clock = survey.baseline.get('relations', {}).get(case.symptom.identifier, {}).get('clock') %}
  {{ return(clock and clock.last and not dex.is_after_baseline(survey, case, case.window.start)) }}
{% endmacro %}


{# {began, ongoing, time_note}. A finding that its own rows cannot date takes the date of what it caused there. #}
{% macro publish_onset(survey, case) %}
  {% set windows = [case.window] %}
  {% for effect in case.lead.effects %}
    {% do windows.append(dex.known_window(effect)) %}
  {% endfor %}
  {% set window = case.window or windows | select | sort(attribute='start') | first %}
  {% if window and survey.values_free %}
    {{ return({'began': none, 'ongoing': window.ongoing, 'time_note': 'The date is a value, and is withheld.'}) }}
  {% elif window %}
    {% set began = window.start.isoformat() if window.unit == 'hour' else window.start.date().isoformat() %}
    {% set caution = 'This is the date of the rows. The change itself came after the baseline.' %}
    {% set note = caution if dex.changed_old_rows(survey, case) else none %}
    {{ return({'began': began, 'ongoing': window.ongoing, 'time_note': note}) }}
  {% endif %}

  {% if not case.symptom.measure or dex.is_unfinished(survey, case, 'days') %}
    {% set note = none %}
  {% elif not case.clock or case.clock.name in case.symptom.own %}
    {% set note = 'It cannot be dated: the rows have no sound time column.' %}
  {% elif case.symptom.measure == 'count' %}
    {% set note = 'It happened since the baseline, and the finding is about no one period.' %}
  {% else %}
    {% set note = 'No stretch of ' ~ case.clock.name ~ ' stands out, so its rows do not date it.' %}
  {% endif %}
  {{ return({'began': none, 'ongoing': none, 'time_note': note}) }}
{% endmacro %}
