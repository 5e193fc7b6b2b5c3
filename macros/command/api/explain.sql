{# The axis of a finding's code, which tells the command that reports it. None for a code that no rule has. #}
{% macro axis_of_code(code) %}
  {{ return(dex.finding_kinds().get(code, {}).get('axis')) }}
{% endmacro %}


{# The ids of the nodes that were added or edited since the survey's baseline. #}
{% macro edited_nodes(survey) %}
  {% set edits = dex.model_drift(dict(survey, suppressed={})) if survey.baseline else [] %}
  {{ return(edits | selectattr('code', 'in', ['model_added', 'model_changed']) | map(attribute='node') | list) }}
{% endmacro %}


{# A job that measures when and where the fault of each lead lies. A lead is what its rule knew of a finding. Each
   becomes a case: {lead, symptom, window}, and what the stages measure. #}
{% macro open_explanation(survey, leads) %}
  {% set own = dict(survey, cases=[], stages=[], suppressed={}, unfinished=[], warnings=[]) %}
  {% for lead in leads %}
    {% set case = {'lead': lead, 'symptom': dex.symptom_of(own, lead), 'window': dex.known_window(lead)} %}
    {% do own.cases.append(case) %}
    {% if case.symptom.measure %}
      {% set relation = own.relations[case.symptom.identifier] %}
      {% do case.update({'clock': dex.clock_of_case(own, relation, case.symptom)}) %}
      {% do case.update({'candidates': dex.segment_candidates(own, relation, case)}) %}
      {% do own.update({'stages': ['list_onsets', 'list_segments', 'list_segment_pairs']}) %}
    {% endif %}
  {% endfor %}
  {{ return({'options': {}, 'surveys': [own]}) }}
{% endmacro %}


{# For each case of a survey whose stages have run: when and where its fault lies, and the query for its rows. #}
{% macro judge_explanation(survey) %}
  {% set answers = [] %}
  {% for case in survey.cases %}
    {% set segments = dex.ranked_segments(survey, case) if case.singles else [] %}
    {% set published = [] %}
    {% for segment in segments %}
      {% do published.append(dex.publish_segment(survey, segment)) %}
    {% endfor %}
    {% do answers.append(dict(
      dex.publish_onset(survey, case),
      segments=published,
      segments_note=dex.segments_note(survey, case, segments),
      sql=dex.rows_query(survey, case, segments | first or none),
      withheld_detail=dex.detail_without_values(case.lead) if dex.quotes_flagged_values(survey, case.lead) else none,
    )) %}
  {% endfor %}
  {{ return(answers) }}
{% endmacro %}
