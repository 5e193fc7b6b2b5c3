{% macro mutation_text(data) %}
  {% if data.offer %}
    {{ return(['', 'Nothing was done. ' ~ data.offer.hint]) }}
  {% endif %}
  {% set counts, lines, margin = data.counts, [], ' ' * 10 %}
  {% for mutant in data.mutants if mutant.status == 'survived' %}
    {% do lines.extend(['', 'SURVIVED  ' ~ mutant.defect, margin ~ mutant.path ~ ':' ~ mutant.line ~ '  ' ~ mutant.source_line]) %}
    {% do lines.append(margin ~ 'It changes no row of the dev data.') if mutant.equivalence.status == 'equivalent' %}
    {% do lines.append(margin ~ 'Only warned of by ' ~ dex.listed(mutant.warned_by) ~ '.') if mutant.warned_by %}
    {% do lines.append(margin ~ 'Add ' ~ mutant.suggested_test ~ '.') %}
  {% endfor %}
  {% for test in data.baseline.excluded %}
    {% do lines.extend((['', 'Tests left out:'] if loop.first else []) + ['  ' ~ test.name ~ ': ' ~ test.reason]) %}
  {% endfor %}
  {{ return(lines + ['', data.model ~ ': ' ~ counts.survived ~ ' of ' ~ dex.counted(counts.generated, 'mutant') ~ ' survived, and the tests killed ' ~ counts.killed ~ '.'] + dex.coverage_text(data)) }}
{% endmacro %}
