{% macro mutation_text(data) %}
  {% if data.offer %}
    {{ return(['', 'Nothing was done. ' ~ data.offer.hint]) }}
  {% endif %}
  {% set lines = [] %}
  {% set margin = ' ' * 'SURVIVED  ' | length %}
  {% for mutant in data.mutants if mutant.status == 'survived' %}
    {% do lines.extend(['', 'SURVIVED  ' ~ mutant.defect]) %}
    {% do lines.append(margin ~ mutant.path ~ ':' ~ mutant.line ~ '  ' ~ mutant.source_line) %}
    {% do lines.append(margin ~ 'It changes no row of the dev data.') if mutant.equivalence.status == 'equivalent' %}
    {% do lines.append(margin ~ 'Only warned of by ' ~ dex.listed(mutant.warned_by) ~ '.') if mutant.warned_by %}
    {% do lines.append(margin ~ 'Add ' ~ mutant.suggested_test ~ '.') %}
  {% endfor %}
  {% do lines.extend(['', 'Tests left out:']) if data.baseline.excluded %}
  {% for test in data.baseline.excluded %}
    {% do lines.append('  ' ~ test.name ~ ': ' ~ test.reason) %}
  {% endfor %}
  {% set survived = data.counts.survived ~ ' of ' ~ dex.counted(data.counts.generated, 'mutant') ~ ' survived' %}
  {% set summary = data.model ~ ': ' ~ survived ~ ', and the tests killed ' ~ data.counts.killed ~ '.' %}
  {{ return(lines + ['', summary] + dex.coverage_text(data)) }}
{% endmacro %}
